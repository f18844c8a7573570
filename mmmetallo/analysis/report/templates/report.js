// The page reads and prints in full without this script, which adds enlarging and sorting.
const viewer = document.getElementById("viewer");
const overlays = document.getElementById("overlays");
const fields = [...document.querySelectorAll(".gallery .field")];
let current = 0;

function show(index) {
  current = (index + fields.length) % fields.length;
  const field = fields[current].cloneNode(true);
  field.querySelector(".picture").onclick = () => overlays.click();
  viewer.querySelector(".field").replaceWith(field);
  if (!viewer.open) viewer.showModal();
  field.querySelector(".picture").focus();
}

fields.forEach((field, index) => (field.querySelector(".picture").onclick = () => show(index)));
viewer.querySelector(".previous").onclick = () => show(current - 1);
viewer.querySelector(".next").onclick = () => show(current + 1);
viewer.onclick = (event) => event.target === viewer && viewer.close();
viewer.onkeydown = (event) => {
  if (event.key === "ArrowLeft") show(current - 1);
  if (event.key === "ArrowRight") show(current + 1);
};

const byText = new Intl.Collator(undefined, { numeric: true }).compare;

for (const head of document.querySelectorAll(".sortable thead th")) {
  head.onclick = () => {
    const sign = head.ariaSort === "ascending" ? -1 : 1;
    for (const other of head.parentNode.cells) other.ariaSort = null;
    head.ariaSort = sign > 0 ? "ascending" : "descending";
    const body = head.closest("table").tBodies[0];
    const rows = [...body.rows].map((row) => {
      const text = row.cells[head.cellIndex].textContent;
      const number = head.cellIndex ? parseFloat(text.replaceAll(",", "")) : NaN;
      return { row, text, number: isNaN(number) ? -Infinity : number };
    });
    rows.sort((a, b) => sign * (a.number - b.number || byText(a.text, b.text)));
    body.append(...rows.map(({ row }) => row));
  };
}
