// Building elements. Text is always set as text, never parsed as markup.

const SVG = "http://www.w3.org/2000/svg";
const LONGEST_PRESS = 600; // ms. A press that scrolls or opens a menu ends in no click.

export const byId = (id) => document.getElementById(id);
export const html = (tag, ...rest) => fill(document.createElement(tag), ...rest);
export const svg = (tag, ...rest) => fill(document.createElementNS(SVG, tag), ...rest);
export const button = (key, onclick, content, attributes = {}) =>
  html("button", { "data-key": key, onclick, ...attributes }, content);
export const range = (count) => [...Array(count).keys()];
export const percent = (share) => `${Math.round(100 * share)}%`;

export function signed(value) {
  const digits = Math.abs(value).toFixed(Math.abs(value) < 100 ? 2 : 0);
  return Number(digits) === 0 ? digits : (value > 0 ? "+" : "−") + digits;
}

export function put(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return parent;
}

/** An open menu would close if its options were replaced. */
export function fillMenu(menu, values, chosen) {
  if ([...menu.options].map(({ value }) => value).join("\n") !== values.join("\n")) {
    put(menu, values.map((value) => html("option", { value }, value)));
  }
  menu.value = chosen;
  return menu;
}

/** A click is lost if its element is replaced between press and release, so `redraw` waits. */
export function sparingClicks(redraw) {
  let [isPressed, isDue, timer] = [false, false, 0];
  const release = () => {
    const wasDue = isDue;
    [isPressed, isDue] = [false, false];
    if (wasDue) redraw();
  };
  const releaseIn = (milliseconds) => {
    clearTimeout(timer);
    timer = setTimeout(release, milliseconds);
  };
  addEventListener("pointerdown", () => {
    isPressed = true;
    releaseIn(LONGEST_PRESS);
  });
  addEventListener("click", () => releaseIn(0));
  return () => (isPressed ? (isDue = true) : redraw());
}

let waiting = null; // {key, holder}: a control that is gone, and what has its focus meanwhile.

/** Redraw, and give the focus back to the element with the same `data-key`. While there is none,
 * the focus rests on the region that held it. */
export function keepingFocus(redraw) {
  const active = document.activeElement;
  const key = waiting?.holder === active ? waiting.key : active.dataset.key;
  const holder = active.closest("[data-region]");
  redraw();
  const isKept = active === document.activeElement && active.offsetParent && active !== holder;
  if (!holder || isKept) return;
  const heir = key && document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  waiting = heir ? null : { key, holder };
  (heir || holder).focus({ preventScroll: true });
}

function fill(element, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (name === "class") element.setAttribute(name, [value].flat().filter(Boolean).join(" "));
    else if (value !== undefined && value !== null) element.setAttribute(name, value);
  }
  return put(element, children);
}
