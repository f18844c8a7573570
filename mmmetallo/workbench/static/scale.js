// The field's scale, from a dragged line or a typed pixel size.

import { ask, byId } from "./dom.js";
import { lengthInWords } from "./marks.js";
import { currentField, store, watch } from "./store.js";
import { send } from "./sync.js";

/** Resolves once the dialog has closed. Without `pixels`, it asks for the size of one. */
export function askScale(pixels) {
  const [dialog, { name, specimen }] = [byId("scale-dialog"), currentField()];
  if (pixels === 0) return;
  byId("scale-question").textContent = pixels
    ? `The line is ${pixels.toFixed(1)} pixels long. What does the bar say?`
    : "How long is one pixel?";
  byId("scale-specimen").textContent = specimen;
  byId("length").value = "";
  ask(dialog, () => {
    const typed = byId("length").value.trim();
    const length = /\d$/.test(typed) ? `${typed} ${byId("unit").value}` : typed;
    return send("scale", { name, length, pixels: pixels ?? 1, reach: dialog.querySelector(":checked[name=reach]").value });
  });
  return new Promise((resolve) => (dialog.onclose = () => resolve(false)));
}

watch(() => store.picture, ({ picture }) => {
  const scale = picture?.scale;
  const origin = scale?.origin === "the user" ? "" : `, from ${scale?.origin}`;
  const known = scale && `A pixel is ${lengthInWords(scale.um_per_px)}${origin}.`;
  byId("scale").textContent = picture ? known || picture.problem || "No scale: lengths are in pixels." : "";
});

byId("type-scale").onclick = () => askScale();
