// Choosing how objects or phases are found.

import { button, byId, element, refill } from "./dom.js";
import { isPainting, store, update, watch } from "./store.js";
import { choose } from "./sync.js";

const isRun = () => Boolean(store.options.model) && !isPainting() && !store.constants.ready.includes(store.options.model);

function choice(id, label, model) {
  const onclick = async () => {
    if ((await choose({ model })) && isPainting()) update({ tool: "paint" });
  };
  return button({ id: `model-${id}`, ariaPressed: store.options.model === model, onclick }, label);
}

function askForRun() {
  byId("run").hidden = false;
  byId("run-path").focus();
}

watch(() => [store.options.model, store.model], ({ constants, options, model }) => {
  refill(byId("models"), [
    choice("painted", "Paint to teach", constants.painted),
    ...constants.ready.map((name) => choice(name, name[0].toUpperCase() + name.slice(1).replaceAll("-", " "), name)),
    button({ id: "model-run", ariaPressed: isRun(), onclick: askForRun }, "A trained run"),
  ]);
  refill(byId("runs"), constants.runs.map((value) => element("option", { value })));
  byId("description").textContent = options.model
    ? (model?.description ?? "")
    : "Choose a ready model, or paint a few strokes to teach it any material.";
  byId("run").hidden = !isRun();
  if (isRun()) byId("run-path").value = options.model;
  byId("threshold").hidden = options.model !== "threshold";
  byId("polarity").hidden = !model?.takes_polarity;
  byId("painting").hidden = !isPainting();
});

watch(() => store.options.threshold, ({ options: { threshold } }) => {
  byId("automatic").checked = threshold === undefined;
  byId("level-shown").value = threshold ?? "";
  if (threshold !== undefined) byId("level").value = threshold;
});

byId("run").onsubmit = (event) => {
  event.preventDefault();
  byId("run-path").blur(); // or the shortcuts would be typed into it
  choose({ model: byId("run-path").value.trim() });
};
byId("automatic").onchange = ({ target }) => choose({ threshold: target.checked ? "" : byId("level").value });
byId("level").oninput = ({ target }) => (byId("level-shown").value = target.value);
byId("level").onchange = ({ target }) => choose({ threshold: target.value });
