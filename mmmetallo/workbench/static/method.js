// The method's entries. An input's name is its key in the method file.

import { byId, element, refill } from "./dom.js";
import { store, watch } from "./store.js";
import { choose } from "./sync.js";

const BY_CLASS = { grain_size: "Grain size of", nodularity: "Nodularity of", layer: "Layer thickness of" };

const inputs = document.querySelectorAll("aside [name]");

function show(input) {
  const value = store.options[input.name] ?? "";
  if (input.type === "checkbox") input.checked = Boolean(value);
  else input.value = [value].flat().join(", ");
  if (input.selectedIndex < 0) input.selectedIndex = 0;
}

function typed(input) {
  if (input.type === "checkbox") return input.checked || "";
  return "list" in input.dataset ? input.value.split(",").map((part) => part.trim()).filter(Boolean) : input.value.trim();
}

function classBoxes([key, label]) {
  const boxes = store.model.classes.slice(1).map(({ name }, index) => {
    const chosen = () => store.options[key] ?? [];
    const box = element("input", { id: `${key}-${index}`, type: "checkbox", checked: chosen().includes(name) });
    box.onchange = async () => {
      const others = chosen().filter((other) => other !== name);
      await choose({ [key]: box.checked ? [...others, name] : others });
      box.checked = chosen().includes(name);
    };
    return element("label", {}, box, ` ${name}`);
  });
  return element("div", { className: "entry" }, label, element("div", {}, ...boxes));
}

for (const input of inputs) {
  watch(() => store.options[input.name], () => show(input));
  input.addEventListener("keydown", ({ key }) => key === "Enter" && input.type === "text" && input.blur());
  input.onchange = async () => (await choose({ [input.name]: typed(input) })) || show(input);
}

watch(() => [store.model?.classes, Object.keys(BY_CLASS).map((key) => store.options[key])], () => {
  refill(byId("by-class"), store.model ? Object.entries(BY_CLASS).map(classBoxes) : []);
});
