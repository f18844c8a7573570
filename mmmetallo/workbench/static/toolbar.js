// The bars above the field, and the signs of work on it.

import { LOST } from "./api.js";
import { fit } from "./camera.js";
import { button, byId, refill, swatch } from "./dom.js";
import { store, update, watch } from "./store.js";
import { change, refresh } from "./sync.js";
import { inks, isOffered, TOOLS } from "./tools.js";

const UNNOTICED_MS = 300;

export const pickTool = (tool) => isOffered(tool) && update({ tool });

watch(() => [Object.keys(TOOLS).filter(isOffered), store.tool], () => {
  if (!isOffered(store.tool)) return update({ tool: "move" });
  const offered = Object.entries(TOOLS).filter(([name]) => isOffered(name));
  refill(byId("tools"), offered.map(([name, { label, key, isApart }]) => button({
    id: `tool-${name}`, className: isApart ? "apart" : "", title: key.toUpperCase(),
    ariaPressed: name === store.tool, onclick: () => pickTool(name),
  }, label)));
  byId("advice").textContent = TOOLS[store.tool].advice;
  byId("brush").hidden = !TOOLS[store.tool].hasWidth;
});

watch(() => [inks(), store.ink], () => {
  if (inks().length && store.ink >= inks().length) return update({ ink: inks().length - 1 });
  refill(byId("inks"), inks().map(({ name, colour, isEraser }, ink) => button({
    id: `ink-${ink}`, title: isEraser ? "E" : ink + 1, ariaPressed: ink === store.ink, onclick: () => update({ ink }),
  }, !isEraser && swatch(colour), name)));
});

watch(() => [store.brush, store.opacity], () => {
  byId("brush-size").value = store.brush;
  byId("opacity").value = 100 * store.opacity;
});

watch(() => [store.undo, store.redo], () => {
  Object.assign(byId("undo"), { disabled: !store.undo, title: `Undo ${store.undo}` });
  Object.assign(byId("redo"), { disabled: !store.redo, title: `Redo ${store.redo}` });
});

watch(() => [store.saving, store.isLost], () => {
  byId("saved").textContent = store.isLost ? LOST : store.saving ? "Saving…" : "All saved";
  byId("saved").classList.toggle("lost", store.isLost);
});

let clock;
watch(() => store.working || (store.saving && "Saving"), () => {
  const [text, start] = [store.working || "Saving", Date.now()];
  const isBusy = Boolean(store.working || store.saving);
  clearInterval(clock);
  document.body.ariaBusy = isBusy;
  if (!isBusy) return (byId("working").hidden = true);
  clock = setInterval(() => {
    const seconds = Math.floor((Date.now() - start) / 1000);
    Object.assign(byId("working"), { hidden: false, textContent: seconds > 1 ? `${text}, ${seconds} s` : text });
  }, UNNOTICED_MS);
});

watch(() => store.result?.is_preview && !store.wantsWhole, () => {
  byId("preview").hidden = !store.result?.is_preview || store.wantsWhole;
});

byId("whole").onclick = () => {
  update({ wantsWhole: true });
  refresh().then(() => update({ wantsWhole: false }));
};
byId("brush-size").oninput = ({ target }) => update({ brush: target.valueAsNumber });
byId("opacity").oninput = ({ target }) => update({ opacity: target.valueAsNumber / 100 });
byId("fit").onclick = fit;
byId("undo").onclick = () => change("undo");
byId("redo").onclick = () => change("redo");
