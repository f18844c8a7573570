// What is drawn over the field by the page itself.

import { camera, toScreen } from "./camera.js";
import { byId } from "./dom.js";

const LONGEST_RULER = 140; // pixels of the screen

function trace(context, points, isClosed) {
  context.beginPath();
  for (const point of [points[0], ...points]) context.lineTo(...toScreen(point));
  if (isClosed) context.closePath();
}

/** White on black, which shows on any micrograph. */
function outline(context, colour = "#fff") {
  for (const [strokeStyle, lineWidth] of [["#000a", 3.5], [colour, 1.5]]) {
    Object.assign(context, { strokeStyle, lineWidth, lineJoin: "round" }).stroke();
  }
}

export function drawArea(context, points, isFaded) {
  trace(context, points, true);
  if (isFaded) Object.assign(context, { fillStyle: "#ffffff70" }).fill();
  outline(context);
}

export function drawRing(context, [x, y], radius, text) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  outline(context);
  if (!text) return;
  Object.assign(context, { font: "600 12px system-ui, sans-serif", textAlign: "center", fillStyle: "#fff" });
  Object.assign(context, { strokeStyle: "#000c", lineWidth: 3 }).strokeText(text, x, y + radius + 15);
  context.fillText(text, x, y + radius + 15);
}

/** Faint or thin, for it is not yet saved. */
export function drawGesture(context, { shape, points, width, colour }) {
  const [[x1, y1], [x2, y2]] = [points[0], points.at(-1)];
  if (shape === "box") return drawArea(context, [[x1, y1], [x2, y1], [x2, y2], [x1, y2]], false);
  if (shape === "area") return drawArea(context, points, true);
  trace(context, points, false);
  if (shape === "ruler") {
    const across = 9 / camera.zoom / (Math.hypot(x2 - x1, y2 - y1) || 1);
    const [dx, dy] = [(y1 - y2) * across, (x2 - x1) * across];
    for (const [x, y] of [[x1, y1], [x2, y2]]) {
      context.moveTo(...toScreen([x - dx, y - dy]));
      context.lineTo(...toScreen([x + dx, y + dy]));
    }
  }
  if (shape !== "stroke") return outline(context, "#ffd84d");
  context.save();
  Object.assign(context, { strokeStyle: colour, lineWidth: width * camera.zoom, lineCap: "round", lineJoin: "round" });
  Object.assign(context, { globalAlpha: 0.5 }).stroke();
  context.restore();
}

export function lengthInWords(micrometres) {
  const [size, unit] = micrometres >= 1e3 ? [1e3, "mm"] : micrometres >= 0.1 ? [1, "µm"] : [1e-3, "nm"];
  return `${Number((micrometres / size).toPrecision(4))} ${unit}`;
}

export function showRuler(picture) {
  const ruler = byId("ruler");
  ruler.hidden = !picture;
  const size = picture?.scale?.um_per_px;
  const longest = (LONGEST_RULER / camera.zoom) * (size ?? 1);
  const decade = 10 ** Math.floor(Math.log10(longest));
  const length = decade * ([5, 2].find((step) => step * decade <= longest) ?? 1);
  ruler.firstChild.style.width = `${(LONGEST_RULER * length) / longest}px`;
  ruler.lastChild.textContent = size ? lengthInWords(length) : `${length} px`;
}
