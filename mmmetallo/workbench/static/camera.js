// Which part of the field the canvas shows. Points are [x, y], in the image's pixels or the screen's.

import { byId } from "./dom.js";
import { store } from "./store.js";

const MOST_ZOOM = 32;
const MARGIN = 0.96;

export const camera = { x: 0, y: 0, zoom: 1, isFitted: true, onmove: () => {} }; // x and y are at the centre

const canvas = byId("canvas");
const fittingZoom = ({ width, height }) => MARGIN * Math.min(canvas.clientWidth / width, canvas.clientHeight / height);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export const middle = () => ({ x: Math.round(camera.x), y: Math.round(camera.y) });

export const toImage = ([x, y]) => [
  camera.x + (x - canvas.clientWidth / 2) / camera.zoom,
  camera.y + (y - canvas.clientHeight / 2) / camera.zoom,
];

export const toScreen = ([x, y]) => [
  (x - camera.x) * camera.zoom + canvas.clientWidth / 2,
  (y - camera.y) * camera.zoom + canvas.clientHeight / 2,
];

export function lookAt([x, y], zoom = camera.zoom, isFitted = false) {
  if (!store.picture) return;
  const { width, height } = store.picture;
  Object.assign(camera, { x: clamp(x, 0, width), y: clamp(y, 0, height), zoom, isFitted });
  camera.onmove();
}

export function fit() {
  if (store.picture) lookAt([store.picture.width / 2, store.picture.height / 2], fittingZoom(store.picture), true);
}

export function pan([dx, dy]) {
  lookAt([camera.x - dx / camera.zoom, camera.y - dy / camera.zoom]);
}

/** The point of the image that is `at` this place on the screen stays there. */
export function zoomBy(factor, at = toScreen([camera.x, camera.y])) {
  if (!store.picture) return;
  const [x, y] = toImage(at);
  const zoom = clamp(camera.zoom * factor, fittingZoom(store.picture) / 2, MOST_ZOOM);
  const kept = camera.zoom / zoom;
  lookAt([x + (camera.x - x) * kept, y + (camera.y - y) * kept], zoom);
}
