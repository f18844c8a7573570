// All that the page knows. The parts of the page watch it, and redraw themselves.

export const store = {
  // From the server:
  constants: null, revision: -1, fields: [], failed: {}, options: {}, palette: [], model: null, undo: "", redo: "",
  report: {},
  // Of the field in view:
  name: "", picture: null, result: null, figures: null, problem: "", wantsWhole: false,
  // Of this tab:
  tool: "move", ink: 1, brush: 12, opacity: 1, pending: [], saving: 0, working: "", isLost: false,
};

const watchers = [];

export function update(changes) {
  Object.assign(store, changes);
  for (const watcher of watchers) watcher();
}

/** Call `render` whenever what `select` returns has changed. */
export function watch(select, render) {
  let last;
  watchers.push(() => {
    if (!store.constants) return;
    const now = JSON.stringify([select(store)]);
    if (now === last) return;
    last = now;
    render(store);
  });
}

export const currentField = () => store.fields.find((field) => field.name === store.name);
export const isPainting = () => store.options.model === store.constants.painted;
