// The page reads and prints in full without this script, which adds enlarging and sorting.
const viewer = document.getElementById("viewer");
const stage = viewer.querySelector(".stage");
const overlays = document.getElementById("overlays");
const fields = [...document.querySelectorAll(".gallery .field")];
const MOST_ZOOM = 16;
let current = 0;
let zoom = 1;

function show(index) {
  current = (index + fields.length) % fields.length;
  const field = fields[current].cloneNode(true);
  field.removeAttribute("id");
  field.querySelector(".picture").onclick = () => overlays.click();
  viewer.querySelector(".name").replaceChildren(...field.querySelector("figcaption").childNodes);
  stage.replaceChildren(field);
  if (!viewer.open) viewer.showModal();
}

// The point (x, y) of the stage stays where it is.
function zoomBy(factor, x = stage.clientWidth / 2, y = stage.clientHeight / 2) {
  const field = stage.firstElementChild;
  const place = () => field.getBoundingClientRect();
  const before = place();
  const { left, top } = stage.getBoundingClientRect();
  zoom = Math.min(Math.max(zoom * factor, 1), MOST_ZOOM);
  stage.style.setProperty("--zoom", zoom);
  const after = place();
  const grown = after.width / before.width;
  stage.scrollBy(
    after.left + (left + x - before.left) * grown - left - x,
    after.top + (top + y - before.top) * grown - top - y,
  );
}

const actions = {
  previous: () => show(current - 1),
  next: () => show(current + 1),
  smaller: () => zoomBy(1 / 2),
  larger: () => zoomBy(2),
  outlines: () => overlays.click(),
  close: () => viewer.close(),
};
const keys = { ArrowLeft: "previous", ArrowRight: "next", "-": "smaller", "+": "larger", "=": "larger" };

for (const [name, action] of Object.entries(actions)) {
  viewer.querySelector(`.${name}`).addEventListener("click", action);
}
viewer.addEventListener("keydown", (event) => {
  if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  actions[keys[event.key]]();
});
stage.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return; // a plain wheel scrolls; a pinch arrives with Ctrl
  event.preventDefault();
  const { left, top } = stage.getBoundingClientRect();
  zoomBy(2 ** (-event.deltaY / 200), event.clientX - left, event.clientY - top);
});
fields.forEach((field, index) => (field.querySelector(".picture").onclick = () => show(index)));
for (const link of document.querySelectorAll('a[href^="#picture-"]')) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    show(fields.indexOf(document.querySelector(link.hash)));
  });
}

const byText = new Intl.Collator(undefined, { numeric: true }).compare;

for (const head of document.querySelectorAll(".sortable thead th")) {
  head.onclick = () => {
    const sign = head.ariaSort === "ascending" ? -1 : 1;
    for (const other of head.parentNode.cells) other.ariaSort = null;
    head.ariaSort = sign > 0 ? "ascending" : "descending";
    const body = head.closest("table").tBodies[0];
    const rows = [...body.rows].map((row) => {
      const cell = row.cells[head.cellIndex];
      return { row, text: cell.textContent, number: Number(cell.dataset.value ?? -Infinity) };
    });
    rows.sort((a, b) => sign * (a.number - b.number || byText(a.text, b.text)));
    body.append(...rows.map(({ row }) => row));
  };
}
