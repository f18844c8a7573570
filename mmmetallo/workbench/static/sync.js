// Keeping the page in step with the disk. A change shows only once the server has saved it.

import { get, LOST, post } from "./api.js";
import { middle } from "./camera.js";
import { say } from "./dom.js";
import { store, update } from "./store.js";

let changes = Promise.resolve();
let fetching = null;
let isOutdated = false;

/** Send a change after those before it. `body` may be a function, which is called when its turn comes. */
export function send(path, body = {}) {
  update({ saving: store.saving + 1 });
  const sent = changes
    .then(async () => take(await post(path, typeof body === "function" ? await body() : body)))
    .finally(() => update({ saving: store.saving - 1 }));
  changes = sent.catch(() => {});
  return sent;
}

/** As `send`, but a refusal is shown. Resolves to whether the change was made. */
export const change = (path, body) => send(path, body).then(() => true, (error) => (say(error.message), false));

export const choose = (changes) => change("method", { changes });

/** A change to the result that is in view, or to what the corrections just before this one make of it. */
export function changeResult(path, body = {}) {
  const { name, result } = store;
  const isQueued = path === "correct" && store.pending.length > 1;
  return change(path, async () => {
    if (!isQueued) return { ...body, name, version: result.version };
    return { ...body, name, version: (await get("result", { name })).version };
  });
}

export function showField(name) {
  if (name === store.name) return;
  history.replaceState(null, "", `#${encodeURIComponent(name)}`);
  update({ name, picture: null, result: null, figures: null, problem: "", wantsWhole: false });
  refresh();
}

/** Fetch the field in view anew. However often this is called, one fetch runs at a time. */
export function refresh() {
  isOutdated = true;
  fetching ??= (async () => {
    while (isOutdated) {
      isOutdated = false;
      await fetchField(store.name);
    }
    fetching = null;
    update({ working: "" });
  })();
  return fetching;
}

async function fetchField(name) {
  const show = (changes) => name === store.name && update(changes);
  let result = null;
  try {
    show({ working: "Reading the image" });
    show({ picture: await get("field", { name }) });
    if (isOutdated) return;
    if (!store.options.model) return show({ result, figures: null, problem: "" });
    show({ working: "Analysing" });
    result = await get("result", { name, ...(store.wantsWhole ? {} : middle()) });
    show({ result, problem: "" });
    if (isOutdated) return;
    show({ working: "Measuring" });
    show({ figures: result.is_preview ? null : await get("figures", { version: result.version }) });
  } catch (error) {
    if (error.message !== LOST) show({ result, figures: null, problem: error.message });
  }
}

function take({ notes, go_to: goTo, ...state }) {
  if (state.revision < store.revision) return;
  update(state);
  if (notes.length) say(notes.join(" "));
  const wanted = [goTo, store.name, decodeURIComponent(location.hash.slice(1)), store.fields[0].name];
  showField(wanted.find((name) => store.fields.some((field) => field.name === name)));
  refresh();
}

/** Notice what another tab has changed, and how far the report is. */
export async function pulse() {
  try {
    const { revision, report } = await get("pulse");
    update({ report, isLost: false });
    if (revision > store.revision && !store.saving) take(await get("state"));
  } catch (error) {
    update({ isLost: error.message === LOST });
  }
}

export async function keepInStep() {
  await pulse();
  setTimeout(keepInStep, store.report.is_running ? 300 : 1500);
}
