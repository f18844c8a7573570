// Building elements. Text always goes in as text, never as HTML.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

export const button = (properties, ...children) => element("button", { type: "button", ...properties }, ...children);
export const tag = (text) => element("span", { className: `tag ${text}` }, text);

export function swatch(colour) {
  const node = element("span", { className: "swatch" });
  node.style.background = colour;
  return node;
}

/** Replace a node's children, without disturbing someone who is typing in one of them. */
export function refill(parent, children) {
  const active = parent.contains(document.activeElement) ? document.activeElement : null;
  if (active) active.onchange = null;
  parent.replaceChildren(...children.filter(Boolean));
  const again = active?.id && byId(active.id);
  if (!again) return;
  again.focus();
  if (active.type === "text" && active.value !== active.defaultValue) again.value = active.value;
}

/** Ask in a dialog's form. It stays open, and says why, until `submit` succeeds. */
export function ask(dialog, submit) {
  const alert = dialog.querySelector(".alert");
  alert.hidden = true;
  dialog.querySelector("form").onsubmit = async (event) => {
    event.preventDefault();
    try {
      await submit();
      dialog.close();
    } catch (error) {
      Object.assign(alert, { hidden: false, textContent: error.message });
    }
  };
  dialog.showModal();
}

let hiding;

export function say(text) {
  Object.assign(byId("message"), { hidden: !text, textContent: text });
  clearTimeout(hiding);
  hiding = setTimeout(() => (byId("message").hidden = true), 4000 + 60 * text.length);
}
