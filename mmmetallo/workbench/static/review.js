// The field in view: its figures, and whether it counts.

import { ask, byId, element, refill, swatch, tag } from "./dom.js";
import { currentField, isPainting, store, watch } from "./store.js";
import { change, changeResult, send } from "./sync.js";

function card({ name, figures }) {
  const colour = store.model?.classes.find((each) => each.name === name)?.colour;
  const rows = figures.flatMap(({ label, value, unit }) => [element("dt", {}, label), element("dd", {}, `${value} ${unit}`)]);
  return element("div", { className: "card" }, element("h3", {}, swatch(colour), name), element("dl", {}, ...rows));
}

function warning({ state, reason, is_vouched_for: isVouchedFor }) {
  if (store.problem) return store.problem;
  if (state === "excluded") return `Left out of the means: ${reason}`;
  if (state !== "found" && store.tool === "paint") return `This field is ${state}, so strokes no longer change its result.`;
  const doubt = !isVouchedFor && store.result?.unfamiliar;
  const remedy = isPainting() ? "paint on it, or accept it" : "accept or correct it";
  return doubt ? `${doubt} The field is left out of the means, unless you ${remedy}.` : "";
}

watch(() => [store.figures, store.model], () => {
  const classes = store.figures?.classes ?? [];
  const hasGaps = !store.picture?.scale && classes.some(({ figures }) => figures.some(({ value }) => value === "–"));
  refill(byId("figures"), [...classes.map(card), hasGaps && element("p", { className: "soft" }, "Some figures need a scale.")]);
});
watch(() => Boolean(store.working), () => byId("figures").classList.toggle("stale", Boolean(store.working)));

watch(() => [currentField(), store.result, store.problem, store.tool], () => {
  const field = currentField();
  if (!field) return;
  const isExcluded = field.state === "excluded";
  refill(byId("state"), [field.state !== "found" && tag(field.state)]);
  Object.assign(byId("problem"), { textContent: warning(field), hidden: !warning(field) });
  byId("accept").hidden = field.is_vouched_for || isExcluded;
  byId("accept").disabled = !store.result || store.result.is_preview;
  byId("exclude").hidden = isExcluded;
  byId("include").hidden = !isExcluded;
  byId("give-back").hidden = isExcluded || field.state === "found";
});

byId("accept").onclick = () => changeResult("accept");
byId("include").onclick = () => change("include", { name: store.name });
byId("give-back").onclick = () => change("give-back", { name: store.name });
byId("exclude").onclick = () => {
  const { name } = store;
  ask(byId("exclude-dialog"), () => send("exclude", { name, reason: byId("reason").value }));
  byId("reason").select();
};
