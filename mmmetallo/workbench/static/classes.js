// Naming the classes that are painted.

import { camera, lookAt } from "./camera.js";
import { button, byId, element, refill, say, swatch } from "./dom.js";
import { store, update, watch } from "./store.js";
import { change } from "./sync.js";

const edit = (kind, name, to) => change("classes", { change: kind, class: name, to });

function row({ name, colour }, ink) {
  const input = element("input", { id: `class-${ink}`, defaultValue: name, ariaLabel: `Name of class ${ink + 1}` });
  input.onfocus = () => input.select();
  input.addEventListener("keydown", ({ key }) => key === "Enter" && input.blur());
  input.onchange = async () => (await edit("renamed", name, input.value)) || (input.value = name);
  const role = ink
    ? button({ className: "link", title: "The matrix gets no figures of its own", onclick: () => edit("with_matrix", name) }, "make matrix")
    : element("span", { className: "soft", title: "What the other classes lie in. It gets no figures of its own." }, "the matrix");
  const remove = button({
    className: "link", ariaLabel: `Delete ${name}`, disabled: store.palette.length <= 2, onclick: () => edit("without", name),
  }, "×");
  return element("div", { className: "row" }, swatch(colour), input, role, remove);
}

export function goToHint() {
  if (!store.result?.hint) return say(store.result ? "No part of this field is in much doubt. Look at the next." : "Paint two classes first.");
  update({ tool: "paint" });
  lookAt(store.result.hint, Math.max(camera.zoom, 1.5));
}

watch(() => store.palette, () => refill(byId("classes"), store.palette.map(row)));

byId("hint").onclick = goToHint;
byId("add-class").onclick = async () => {
  const ink = store.palette.length;
  let number = ink;
  while (store.palette.some(({ name }) => name === `phase ${number}`)) number++;
  if (!(await edit("added", `phase ${number}`))) return;
  update({ tool: "paint", ink });
  byId(`class-${ink}`).focus();
};
