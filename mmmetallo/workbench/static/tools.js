// The tools: what each draws, when it is offered, and what it sends.

import { askScale } from "./scale.js";
import { isPainting, store } from "./store.js";
import { change, changeResult } from "./sync.js";

const ERASER = { name: "Eraser", colour: "#ffffff", isEraser: true };

const correcting = (tool) => ({
  isOffered: () => store.model?.tools.includes(tool),
  isReady: () => store.result && !store.result.is_preview,
  inks: () => store.model.classes,
  finish: ({ points, width, ink }) => {
    const index = ink ? store.model.classes.findIndex(({ name }) => name === ink.name) : 0;
    return changeResult("correct", { tool, points, width, index });
  },
});

export const TOOLS = {
  move: {
    label: "Move", key: "v", cursor: "grab",
    advice: "Drag to move, and scroll to zoom. With any other tool, drag with the right button.",
  },
  scale: {
    label: "Scale", key: "s", shape: "ruler",
    advice: "Drag along the scale bar, from end to end. Zoom in on it first to be exact.",
    finish: ({ points: [from, to = from] }) => askScale(Math.hypot(to[0] - from[0], to[1] - from[1])),
  },
  "leave-out": {
    label: "Leave out", key: "l", shape: "area",
    advice: "Draw around a scratch or a stain to leave it out. Click on such an area to put it back.",
    finish: ({ name, points }) => change("leave-out", { name, points, width: 1, index: 0 }),
  },
  paint: {
    label: "Teach", key: "t", shape: "stroke", hasWidth: true, hasInk: true, isOffered: isPainting,
    advice: "Paint a few strokes on each class, then wherever the result is wrong. All fields learn from them.",
    inks: () => [...store.palette, ERASER],
    finish: ({ name, points, width, ink }) =>
      change("paint", { name, points, width, index: 0, class: ink.isEraser ? null : ink.name }),
  },
  brush: {
    label: "Brush", key: "b", shape: "stroke", hasWidth: true, hasInk: true, isApart: true, ...correcting("brush"),
    advice: "Correct this field alone. From then on it keeps its outlines, whatever the model finds.",
  },
  box: {
    label: "Box", key: "n", shape: "box", hasInk: true, isApart: true, ...correcting("box"),
    inks: () => store.model.classes.slice(1),
    advice: "Drag a box around an object that was missed.",
  },
  remove: { label: "Remove", key: "r", shape: "line", ...correcting("remove"), advice: "Click on an object to remove it." },
  split: { label: "Split", key: "c", shape: "line", ...correcting("split"), advice: "Draw right across an object to cut it in two." },
  join: { label: "Join", key: "j", shape: "line", ...correcting("join"), advice: "Draw from one object into another to make them one." },
};

export const isOffered = (name) => Boolean(TOOLS[name].isOffered?.() ?? !TOOLS[name].isOffered);
export const inks = () => (TOOLS[store.tool].hasInk && isOffered(store.tool) ? TOOLS[store.tool].inks() : []);
