// The limits by which each specimen passes or fails.

import { button, byId, element, refill, say } from "./dom.js";
import { store, watch } from "./store.js";
import { choose } from "./sync.js";

function figureName(key) {
  const [label, unit] = store.constants.figures[key] ?? [key];
  return unit ? `${label} (${unit})` : label;
}

/** Without bounds, the limit goes. */
function setLimit(name, key, bounds) {
  const { [name]: own = {}, ...limits } = structuredClone(store.options.limits ?? {});
  if (bounds) own[key] = bounds;
  else delete own[key];
  return choose({ limits: Object.keys(own).length ? { ...limits, [name]: own } : limits });
}

function row(name, key, { min, max }) {
  const bounds = [min !== undefined && `at least ${min}`, max !== undefined && `at most ${max}`].filter(Boolean);
  return element("p", { className: "row" },
    element("span", {}, `${name}, ${store.constants.figures[key]?.[0] ?? key}: ${bounds.join(", ")}`),
    button({ className: "link", onclick: () => setLimit(name, key) }, "Remove"));
}

watch(() => store.options.limits, ({ options: { limits = {} } }) => {
  const rows = Object.entries(limits).flatMap(([name, own]) => Object.entries(own).map((entry) => row(name, ...entry)));
  refill(byId("limit-list"), rows);
});

watch(() => store.model?.classes, ({ model, constants }) => {
  refill(byId("limit-class"), model?.classes.slice(1).map(({ name }) => new Option(name, name)) ?? []);
  refill(byId("limit-figure"), Object.keys(constants.figures).map((key) => new Option(figureName(key), key)));
  byId("limit-figure").value = "area_fraction";
});

byId("new-limit").onsubmit = async (event) => {
  event.preventDefault();
  const key = byId("limit-figure").value;
  const isShare = store.constants.figures[key][1] === "%";
  const bounds = ["min", "max"]
    .map((end) => [end, byId(`limit-${end}`).value.trim()])
    .filter(([, text]) => text)
    .map(([end, text]) => [end, isShare && !text.endsWith("%") ? `${text} %` : text]);
  if (!bounds.length) return say("Give a least value, a greatest, or both.");
  if (await setLimit(byId("limit-class").value, key, Object.fromEntries(bounds))) {
    byId("limit-min").value = byId("limit-max").value = "";
  }
};
