// Starts the page. Each module wires up its own part of index.html.

import "./keys.js";
import "./limits.js";
import "./method.js";
import "./models.js";
import "./report.js";
import "./review.js";
import { byId } from "./dom.js";
import { isPainting, store, update } from "./store.js";
import { change, keepInStep } from "./sync.js";

for (const closer of document.querySelectorAll("[data-close]")) closer.onclick = () => closer.closest("dialog").close();
window.onbeforeunload = (event) => (store.saving ? event.preventDefault() : undefined);

if (await change("open")) {
  byId("title").textContent = store.constants.title;
  document.title = `${store.constants.title} · mmmetallo`;
  if (isPainting()) update({ tool: "paint" });
  keepInStep();
}
