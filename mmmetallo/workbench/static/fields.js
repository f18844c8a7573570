// The list of specimens and their fields.

import { address } from "./api.js";
import { button, byId, element, refill, tag } from "./dom.js";
import { store, watch } from "./store.js";
import { showField } from "./sync.js";

const entries = new Map();
const bySpecimen = () => Map.groupBy(store.fields, ({ specimen }) => specimen);

export function stepField(step) {
  const names = [...entries.keys()];
  showField(names[names.indexOf(store.name) + step] ?? store.name);
}

function entry({ name, content }) {
  const picture = element("img", { loading: "lazy", alt: "", src: address("thumbnail", { name, content }) });
  const words = element("span", {}, name.split("/").at(-1), element("span", { className: "tags" }));
  entries.set(name, button({ onclick: () => showField(name) }, picture, words));
  return entries.get(name);
}

function tagsOf({ name, state, strokes, is_vouched_for: isVouchedFor }) {
  const isDoubted = store.report.doubted?.includes(name) && !isVouchedFor;
  return [state !== "found" && state, strokes && "painted", isDoubted && "unfamiliar"].filter(Boolean);
}

const listed = () => [store.fields.map(({ name, content }) => [name, content]), store.failed];

watch(listed, () => {
  entries.clear();
  const failures = Object.entries(store.failed).map(([name, why]) => element("p", { className: "soft" }, `${name}: ${why}`));
  refill(byId("fields"), [
    ...[...bySpecimen()].flatMap(([specimen, fields]) => [element("h3", {}, specimen), ...fields.map(entry)]),
    failures.length && element("h3", {}, "Cannot be opened"),
    ...failures,
  ]);
});

watch(() => [listed(), store.fields.map(tagsOf)], () => {
  for (const field of store.fields) refill(entries.get(field.name).querySelector(".tags"), tagsOf(field).map(tag));
});

watch(() => [listed(), store.name], () => {
  for (const [name, node] of entries) node.ariaCurrent = name === store.name;
  entries.get(store.name)?.scrollIntoView({ block: "nearest" });
});
