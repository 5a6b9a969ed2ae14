// Building elements, and bringing the page up to date. Text is always set as text.

const SVG = "http://www.w3.org/2000/svg";
const handlers = new WeakMap(); // The names of each element's, such as onclick.

export const byId = (id) => document.getElementById(id);
export const byKey = (key) => document.querySelector(`[data-key="${CSS.escape(key)}"]`);
export const html = (tag, ...rest) => fill(document.createElement(tag), ...rest);
export const svg = (tag, ...rest) => fill(document.createElementNS(SVG, tag), ...rest);
export const button = (key, onclick, content, attributes = {}) =>
  html("button", { "data-key": key, onclick, ...attributes }, content);
export const range = (count) => [...Array(count).keys()];
export const spaced = (items) => items.flatMap((item, at) => (at ? [" ", item] : [item]));

/** `options` are values, or pairs of a value and its text. */
export function menu(key, options, chosen, onPick, attributes = {}) {
  const option = (entry) => {
    const [value, text = value] = [entry].flat();
    return html("option", { value, selected: String(value) === String(chosen) ? "" : null }, text);
  };
  const onchange = ({ target }) => onPick(target.value);
  return html("select", { "data-key": key, onchange, ...attributes }, options.map(option));
}

export function table(name, heads, rows) {
  const head = heads.map((text) => html("th", { scope: "col" }, text));
  return html(
    "table",
    { class: name },
    html("thead", {}, html("tr", {}, head)),
    html("tbody", {}, rows),
  );
}

/** Give `parent` these children. Elements that are there already are changed and not replaced, so
 * that focus, scrolling, typed text and a click in progress outlast a redraw. */
export function put(parent, ...content) {
  const known = new Map();
  for (const node of parent.childNodes) {
    const name = identity(node);
    known
      .set(name, known.get(name) ?? [])
      .get(name)
      .push(node);
  }
  const children = nodesIn(content).map((node) => {
    const old = known.get(identity(node))?.shift();
    return old ? update(old, node) : node;
  });
  for (const node of [...known.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of children) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
  return parent;
}

/** An element with another `data-of` starts anew, as a field does for each new position. */
const identity = ({ nodeName, dataset }) => `${nodeName} ${dataset?.key} ${dataset?.of}`;

function update(old, wanted) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== wanted.data) old.data = wanted.data;
    return old;
  }
  for (const name of old.getAttributeNames())
    if (!wanted.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of wanted.attributes) {
    if (old.getAttribute(name) === value) continue;
    if (name === "style")
      old.style.cssText = value; // The page's policy forbids the attribute.
    else old.setAttribute(name, value);
  }
  for (const name of handlers.get(old) ?? []) old[name] = null;
  for (const name of handlers.get(wanted) ?? []) old[name] = wanted[name];
  handlers.set(old, handlers.get(wanted));
  const { value } = wanted;
  put(old, [...wanted.childNodes]);
  if (old.nodeName === "SELECT" && old.value !== value) old.value = value;
  return old;
}

let waiting = null; // {key, holder}: a control that is gone, and what has its focus meanwhile.

/** Redraw. If the focused control goes, the focus rests on its region until one with the same
 * `data-key` is back. */
export function keepingFocus(redraw) {
  const active = document.activeElement;
  const key = waiting?.holder === active ? waiting.key : active.dataset.key;
  const holder = active.closest("[data-region]");
  redraw();
  const isKept = active === document.activeElement && active.offsetParent && active !== holder;
  if (!holder || isKept) return;
  const heir = key && byKey(key);
  waiting = heir ? null : { key, holder };
  (heir || holder).focus({ preventScroll: true });
}

function nodesIn(content) {
  const shown = content.flat(Infinity).filter((child) => child || child === 0);
  return shown.map((child) => (child instanceof Node ? child : document.createTextNode(child)));
}

function fill(element, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) {
      element[name] = value;
      handlers.set(element, [...(handlers.get(element) ?? []), name]);
    } else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name === "class") element.setAttribute(name, [value].flat().filter(Boolean).join(" "));
    else if (value !== undefined && value !== null) element.setAttribute(name, value);
  }
  for (const node of nodesIn(children)) element.append(node);
  return element;
}
