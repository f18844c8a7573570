// The mouse, pen or finger on the canvas.

import { camera, pan, toImage, zoomBy } from "./camera.js";
import { byId, say } from "./dom.js";
import { store, update, watch } from "./store.js";
import { inks, TOOLS } from "./tools.js";
import { hand, redraw } from "./viewer.js";

const CLICK = 3; // pixels of the screen: a shorter drag is a click
const LEVEL = 0.04; // a ruler of less slope lies level

const canvas = byId("canvas");
let isPanning = false;
let isSpaceDown = false;

export function holdSpace(isDown) {
  isSpaceDown = isDown;
  showCursor();
}

export function cancelGesture() {
  hand.gesture = null;
  redraw();
}

function showCursor() {
  canvas.style.cursor = isPanning ? "grabbing" : isSpaceDown ? "grab" : (TOOLS[store.tool].cursor ?? "crosshair");
}

canvas.onpointerdown = (event) => {
  const tool = TOOLS[store.tool];
  document.activeElement.blur();
  canvas.setPointerCapture(event.pointerId);
  hand.at = [event.offsetX, event.offsetY];
  isPanning = event.button > 0 || isSpaceDown || !tool.shape;
  showCursor();
  if (isPanning || !store.picture) return;
  if (tool.isReady && !tool.isReady()) {
    return say(store.result ? "Analyse the whole field first." : "There is no result to correct yet.");
  }
  const ink = inks()[store.ink];
  hand.gesture = {
    name: store.name, version: store.result?.version, tool: store.tool, shape: tool.shape, points: [toImage(hand.at)],
    width: Math.max(1, Math.round(store.brush / camera.zoom)), ink, colour: ink?.colour,
  };
  redraw();
};

canvas.onpointermove = (event) => {
  const before = hand.at;
  hand.at = [event.offsetX, event.offsetY];
  if (isPanning) pan([hand.at[0] - before[0], hand.at[1] - before[1]]);
  if (hand.gesture) extend(hand.gesture, toImage(hand.at));
  redraw();
};

function extend({ shape, points }, [x, y]) {
  const [[x1, y1], [lastX, lastY]] = [points[0], points.at(-1)];
  if (shape === "ruler") points[1] = [x, Math.abs(y - y1) < LEVEL * Math.abs(x - x1) ? y1 : y];
  else if (shape === "box") points[1] = [x, y];
  else if (Math.hypot(x - lastX, y - lastY) * camera.zoom >= CLICK) points.push([x, y]);
}

canvas.onpointerup = async () => {
  const gesture = hand.gesture;
  isPanning = false;
  showCursor();
  if (!gesture) return;
  hand.gesture = null;
  update({ pending: [...store.pending, gesture] });
  gesture.isSaved = await TOOLS[gesture.tool].finish(gesture);
  update({ pending: store.pending.filter((each) => each !== gesture || gesture.isSaved) });
};

canvas.onpointercancel = () => {
  isPanning = false;
  cancelGesture();
};

canvas.onpointerleave = () => {
  hand.at = null;
  redraw();
};

canvas.oncontextmenu = (event) => event.preventDefault();

canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
  zoomBy(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), [event.offsetX, event.offsetY]); // Ctrl marks a pinch
}, { passive: false });

watch(() => store.tool, showCursor);
