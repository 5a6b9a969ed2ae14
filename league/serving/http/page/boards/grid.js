// A board of buttons that is one stop for Tab, and is walked with the arrow keys.

import { byId, html, range } from "../dom.js";

const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
let lastVisited = null;

/** The key handler of an element whose children are cells, row after row. */
export const walkable = (columns) => (event) => {
  if (!STEPS[event.key] || event.altKey || event.metaKey) return;
  event.preventDefault();
  const cells = [...event.currentTarget.children];
  const index = cells.indexOf(event.target);
  const row = Math.floor(index / columns) + STEPS[event.key][0];
  const column = (index % columns) + STEPS[event.key][1];
  if (column >= 0 && column < columns) cells[row * columns + column]?.focus();
};

/** `cellAt(row, column)` gives {name, label, isActive, onPick, classes, content}. */
export function grid(rows, columns, cellAt) {
  const cells = range(rows * columns).map((index) => {
    const cell = cellAt(Math.floor(index / columns), index % columns);
    const attributes = {
      class: ["cell", ...(cell.classes ?? [])],
      tabindex: -1,
      "data-key": `cell ${cell.name}`,
      "aria-label": cell.label,
      "aria-disabled": !cell.isActive,
      onclick: cell.onPick,
      onfocus: visit,
    };
    return html("button", attributes, cell.content);
  });

  function visit({ target }) {
    lastVisited = target.dataset.key;
    for (const cell of target.parentElement.children) cell.tabIndex = cell === target ? 0 : -1;
  }

  const middle = cells[Math.floor(rows / 2) * columns + Math.floor(columns / 2)];
  (cells.find((cell) => cell.dataset.key === lastVisited) ?? middle).tabIndex = 0;
  // After a click the arrows step through the game. They walk the board only after Tab.
  const onmousedown = (event) => {
    event.preventDefault();
    byId("stage").focus({ preventScroll: true });
  };
  const attributes = {
    onmousedown,
    onkeydown: walkable(columns),
    class: "grid",
    role: "group",
    "aria-label": "Board",
    "--columns": columns,
  };
  return html("div", attributes, cells);
}
