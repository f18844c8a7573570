// The canvas: the field, its result and its strokes, with what is being drawn on top.

import { camera, fit, toScreen } from "./camera.js";
import { byId } from "./dom.js";
import { Layer } from "./layer.js";
import { drawArea, drawGesture, drawRing, showRuler } from "./marks.js";
import { currentField, isPainting, store, update, watch } from "./store.js";
import { refresh } from "./sync.js";
import { TOOLS } from "./tools.js";

const SETTLING_MS = 350;

export const hand = { at: null, gesture: null }; // where the pointer is, and what it is drawing

const canvas = byId("canvas");
const layers = { image: null, overlay: null, strokes: null };
let isDue = false;
let settling;

export function redraw() {
  if (!isDue) requestAnimationFrame(draw);
  isDue = true;
}

function draw() {
  isDue = false;
  const size = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  showRuler(store.picture);
  if (!layers.image) return;

  layers.image.draw(context);
  context.globalAlpha = store.opacity;
  layers.overlay?.draw(context);
  context.globalAlpha = 1;
  Object.assign(context, { shadowColor: "#fff", shadowBlur: 5 }); // sets strokes off from the result
  if (store.tool === "paint") layers.strokes?.draw(context);
  context.shadowBlur = 0;
  drawMarks(context);
  dropShownGestures();
}

function drawMarks(context) {
  const { picture, result } = store;
  if (result?.bar_rows) drawArea(context, corners([0, picture.height - result.bar_rows, picture.width, picture.height]), true);
  if (result?.is_preview) drawArea(context, corners(result.box), false);
  for (const area of currentField().left_out) drawArea(context, area, !result || result.is_preview);
  for (const gesture of [...store.pending, hand.gesture]) {
    if (gesture?.name === store.name) drawGesture(context, gesture);
  }
  if (store.tool === "paint" && result?.hint) drawRing(context, toScreen(result.hint), 22, "paint here?");
  if (hand.at && TOOLS[store.tool].hasWidth) drawRing(context, hand.at, store.brush / 2);
}

/** A faint gesture stays until the tiles that hold it have come. */
function dropShownGestures() {
  const isShown = ({ isSaved, tool, version }) => {
    const layer = tool === "paint" ? layers.strokes : layers.overlay;
    const isNew = tool === "paint" || !store.working || store.result?.version !== version;
    return isSaved && isNew && (!layer || layer.isShown || tool !== store.tool);
  };
  if (store.pending.some(isShown)) update({ pending: store.pending.filter((gesture) => !isShown(gesture)) });
}

const corners = ([left, top, right, bottom]) => [[left, top], [right, top], [right, bottom], [left, bottom]];

function follow(path, queryOf, extentOf) {
  const select = () => store.picture && [store.name, queryOf()];
  watch(select, () => {
    const query = store.picture && queryOf();
    let isRetried = false;
    const onload = (hasCome) => {
      if (!hasCome && !isRetried && layers[path]?.query === query) refresh().then(() => retry(path, query));
      isRetried ||= !hasCome;
      redraw();
    };
    layers[path] = query ? new Layer(path, query, extentOf(), layers[path], onload) : null;
  });
}

/** The server forgets a result that other tabs have pushed aside. Asking for it brings it back. */
function retry(path, query) {
  if (layers[path]?.query === query) layers[path].tiles.clear();
  redraw();
}

const whole = () => ({ box: [0, 0, store.picture.width, store.picture.height], finest: 0 });
follow("image", () => ({ name: store.name, content: currentField()?.content }), whole);
follow("overlay", () => store.result && { version: store.result.version }, () => store.result);
follow("strokes", () => {
  const version = isPainting() && currentField()?.strokes;
  return version && { name: store.name, version, classes: store.palette.map(({ name }) => name) };
}, whole);

watch(() => store.picture?.name, fit);
watch(() => [store.name, store.picture, store.result, store.revision, store.tool, store.opacity, store.brush,
  store.working, store.pending.map(({ isSaved }) => isSaved)], redraw);

camera.onmove = () => {
  redraw();
  clearTimeout(settling);
  if (store.result?.is_preview) settling = setTimeout(refresh, SETTLING_MS);
};
new ResizeObserver(() => (camera.isFitted ? fit() : redraw())).observe(canvas);
