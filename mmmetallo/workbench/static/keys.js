// The shortcuts, and the list of them.

import { fit, zoomBy } from "./camera.js";
import { goToHint } from "./classes.js";
import { byId, element, refill } from "./dom.js";
import { stepField } from "./fields.js";
import { cancelGesture, holdSpace } from "./pointer.js";
import { isPainting, store, update } from "./store.js";
import { change } from "./sync.js";
import { pickTool } from "./toolbar.js";
import { inks, TOOLS } from "./tools.js";

const press = (id) => !byId(id).hidden && byId(id).click();
const resize = (factor) => update({ brush: Math.min(Math.max(store.brush * factor, 2), 80) });
const pickInk = (ink) => inks()[ink] && update({ ink });

// How the list names the keys, what it says of them, and what each does.
const SHORTCUTS = [
  ["← →", "Previous and next field", { arrowleft: () => stepField(-1), arrowright: () => stepField(1) }],
  ["+ − F", "Zoom in, zoom out, fit", { "+": () => zoomBy(1.5), "=": () => zoomBy(1.5), "-": () => zoomBy(1 / 1.5), f: fit }],
  ["Space", "Hold it to move with any tool", { " ": () => holdSpace(true) }],
  ["O", "Hide or show the result", { o: () => update({ opacity: store.opacity ? 0 : 1 }) }],
  ...Object.entries(TOOLS).map(([name, { key, label }]) => [key.toUpperCase(), label, { [key]: () => pickTool(name) }]),
  ["1 to 9", "The class to paint", Object.fromEntries([..."123456789"].map((key) => [key, () => pickInk(key - 1)]))],
  ["E", "Erase strokes", { e: () => pickInk(inks().findIndex(({ isEraser }) => isEraser)) }],
  ["[ ]", "A smaller or larger brush", { "[": () => resize(0.8), "]": () => resize(1.25) }],
  ["H", "Where to paint next", { h: () => isPainting() && goToHint() }],
  ["A", "Accept the field", { a: () => press("accept") }],
  ["X", "Exclude the field", { x: () => press("exclude") }],
  ["Esc", "Give up what is being drawn", { escape: cancelGesture }],
  ["Ctrl+Z", "Undo", { "ctrl+z": () => change("undo") }],
  ["Ctrl+Y", "Redo", { "ctrl+y": () => change("redo"), "ctrl+shift+z": () => change("redo") }],
  ["?", "This list", { "?": () => press("help") }],
];
const ACTIONS = new Map(SHORTCUTS.flatMap(([, , actions]) => Object.entries(actions)));

function isForTheElement({ target, key }) {
  if (target.matches("input:not([type]), select") || document.querySelector("dialog[open]")) return true;
  if (key === " ") return target.matches(":focus-visible") && !byId("canvas").matches(":hover");
  return target.type === "range" && key.startsWith("Arrow");
}

document.onkeydown = (event) => {
  const isCommand = (event.ctrlKey && !event.altKey) || event.metaKey; // AltGr comes as Ctrl and Alt
  const action = ACTIONS.get((isCommand ? `ctrl+${event.shiftKey ? "shift+" : ""}` : "") + event.key.toLowerCase());
  if (!action || isForTheElement(event)) return;
  event.preventDefault();
  action();
};
document.addEventListener("keyup", ({ key }) => key === " " && holdSpace(false));
window.onblur = () => holdSpace(false);

refill(byId("keys"), SHORTCUTS.flatMap(([keys, text]) => [element("dt", {}, keys), element("dd", {}, text)]));
byId("help").onclick = () => byId("help-dialog").showModal();
