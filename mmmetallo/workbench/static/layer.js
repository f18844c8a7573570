// A picture that comes in tiles. Only those in view are fetched, at the level that suits the zoom.

import { address } from "./api.js";
import { camera, toImage, toScreen } from "./camera.js";

const TILE = 512; // as in tiles.py
const KEPT_TILES = 160;

export class Layer {
  /** `box` is where it lies on the field. It shows `before` until its own tiles are there. */
  constructor(path, query, { box, finest }, before, onload) {
    Object.assign(this, { path, query, box, finest, onload, tiles: new Map() });
    this.before = before?.before ?? before;
    this.coarsest = Math.max(0, Math.ceil(Math.log2(Math.max(box[2] - box[0], box[3] - box[1]) / TILE)));
  }

  get isShown() {
    return !this.before && this.isComplete;
  }

  draw(context, mayFetch = true) {
    const sharp = Math.floor(Math.log2(1.25 / (camera.zoom * devicePixelRatio)));
    const level = Math.min(Math.max(sharp, this.finest), this.coarsest);
    const wanted = this.inView(level, context.canvas);
    if (mayFetch) this.fetch([...this.inView(this.coarsest, context.canvas), ...wanted]); // the first fills in for the rest
    this.isComplete = wanted.every(({ key }) => this.tiles.get(key)?.complete);
    if (this.isComplete) this.before = null;
    if (this.before) return this.before.draw(context, false);
    const levels = this.isComplete ? [level] : [this.coarsest, level + 2, level + 1, level - 1, level];
    for (const each of levels.filter((each) => each >= this.finest)) {
      for (const place of this.inView(each, context.canvas)) this.drawTile(context, place);
    }
  }

  inView(level, canvas) {
    const side = TILE * 2 ** level;
    const [near, far] = [toImage([0, 0]), toImage([canvas.clientWidth, canvas.clientHeight])];
    const [columns, rows] = [0, 1].map((axis) => {
      const [start, end] = [this.box[axis], this.box[axis + 2]];
      const first = Math.floor(Math.max(near[axis] - start, 0) / side);
      const count = Math.ceil((Math.min(far[axis], end) - start) / side) - first;
      return Array.from({ length: Math.max(count, 0) }, (_, step) => first + step);
    });
    return rows.flatMap((row) => columns.map((column) => ({ level, column, row, key: `${level}/${column}/${row}` })));
  }

  fetch(places) {
    const keys = new Set(places.map(({ key }) => key));
    for (const [key, tile] of this.tiles) {
      if (keys.has(key) || (tile.complete && this.tiles.size <= KEPT_TILES)) continue;
      tile.removeAttribute("src"); // what has left the view must not hold up the rest
      this.tiles.delete(key);
    }
    for (const key of keys) {
      if (this.tiles.has(key)) continue;
      const tile = Object.assign(new Image(), { onload: () => this.onload(true), onerror: () => this.onload(false) });
      tile.src = address(`${this.path}/${key}`, this.query);
      this.tiles.set(key, tile);
    }
  }

  drawTile(context, { level, column, row, key }) {
    const tile = this.tiles.get(key);
    if (!tile?.complete || !tile.naturalWidth) return;
    const side = TILE * 2 ** level;
    const corner = [this.box[0] + column * side, this.box[1] + row * side];
    const opposite = corner.map((start, axis) => Math.min(start + side, this.box[axis + 2]));
    // On whole pixels of the screen, or seams would show.
    const [left, top, right, bottom] = [corner, opposite]
      .flatMap(toScreen)
      .map((length) => Math.round(length * devicePixelRatio) / devicePixelRatio);
    context.imageSmoothingEnabled = camera.zoom * 2 ** level < 3;
    context.drawImage(tile, left, top, right - left, bottom - top);
  }
}
