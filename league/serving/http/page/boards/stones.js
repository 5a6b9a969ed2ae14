// Boards on which a move is one click: Connect Four, tic-tac-toe and Go.

import { button, html, range, svg } from "../dom.js";
import { worth } from "../logic/words.js";
import { grid } from "./grid.js";

const GO_COLUMNS = "ABCDEFGHJKLMNOPQRST";
const DIRECTIONS = [
  [0, 1],
  [1, 0],
  [1, 1],
  [1, -1],
];
const HINTS = 5;
const SHAPES = { TR: "△", SQ: "□", CR: "○", MA: "×" };

const seatOf = (mark) => "XO".indexOf(mark);
const holder = ({ league }, mark) => league.players[seatOf(mark)] ?? "empty";

function pickable(scene, move) {
  const isActive = scene.legal.includes(move);
  return { name: move, isActive, onPick: () => scene.play(move) };
}

/** A move's expected score, if it is among the best. Its colour says how much it loses. */
function hint({ advice, league }, move) {
  const found = advice?.candidates.slice(0, HINTS).find((candidate) => candidate.move === move);
  if (!found) return null;
  const isBest = advice.move === move;
  const loss = advice.value - found.value;
  const grade = isBest ? "best" : loss < 0.1 ? "good" : loss < 0.25 ? "doubtful" : "bad";
  return html("span", { class: ["hint", grade] }, worth(found.value, league));
}

/** The labels and shapes that an SGF puts on points, by SGF's names for those. */
function markup({ properties = {} }) {
  const labels = (properties.LB ?? []).map((value) => [value.slice(0, 2), value.slice(3, 6)]);
  const shapes = Object.entries(SHAPES).flatMap(([name, sign]) =>
    (properties[name] ?? []).map((at) => [at, sign]),
  );
  return new Map([...shapes, ...labels]);
}

/** The cells of every four in a row, each as "row,column". */
function fours(rows) {
  const lines = rows.flatMap((marks, row) =>
    [...marks].flatMap((_, column) =>
      DIRECTIONS.map(([down, across]) =>
        range(4).map((at) => [row + at * down, column + at * across]),
      ),
    ),
  );
  const isFour = (cells) =>
    /XXXX|OOOO/.test(cells.map(([row, column]) => rows[row]?.[column]).join(""));
  return new Set(lines.filter(isFour).flat().map(String));
}

export const connectFour = {
  example: "moves, as in 4453",
  draw(scene) {
    const { rows } = scene.facts.view;
    const winning = fours(rows);
    const columnAt = (_, column) => {
      const move = String(column + 1);
      const marks = rows.map((row) => row[column]);
      const landing = marks.lastIndexOf(".");
      const slots = marks.map((mark, row) => {
        const isLast = row === landing + 1 && scene.facts.moves.at(-1) === move;
        const classes = [
          "slot",
          `seat${seatOf(mark)}`,
          isLast && "last",
          row === landing && "next",
          winning.has(`${row},${column}`) && "winning",
        ];
        return html("span", { class: classes }, row === landing && hint(scene, move));
      });
      const discs = marks
        .slice(landing + 1)
        .reverse()
        .map((mark) => holder(scene, mark));
      const label = `Column ${move}: ${discs.join(", ") || "empty"}`;
      return { ...pickable(scene, move), label, content: [slots, html("small", {}, move)] };
    };
    const classes = ["board", "connect-four", `turn${scene.facts.player}`];
    return html("div", { class: classes }, grid(1, rows[0].length, columnAt));
  },
};

export const ticTacToe = {
  example: "moves, as in 519",
  draw(scene) {
    const cellAt = (row, column) => {
      const move = String(3 * row + column + 1);
      const mark = scene.facts.view.rows[row][column];
      const shape = {
        X: svg("path", { d: "M25 25l50 50M75 25l-50 50" }),
        O: svg("circle", { cx: 50, cy: 50, r: 28 }),
      }[mark];
      const drawn = shape && svg("svg", { viewBox: "0 0 100 100" }, shape);
      return {
        ...pickable(scene, move),
        label: `Cell ${move}: ${holder(scene, mark)}`,
        classes: [`seat${seatOf(mark)}`],
        content: [html("small", {}, move), drawn ?? hint(scene, move)],
      };
    };
    return html("div", { class: "board tic-tac-toe" }, grid(3, 3, cellAt));
  },
};

export const go = {
  example: "an SGF or moves",
  buttons: (scene) => scene.legal.filter((move) => move === "pass"),
  suffix: "sgf",
  result: ({ view }) => Math.sign(view.count.lead),
  ending: ({ view }) => (view.count.lead ? ` by ${Math.abs(view.count.lead)}` : ""),
  controls: ({ facts, count }) => !facts.view.count && button("count", count, "Count"),
  ledger: ({ facts }) => facts.view.count && tally(facts.view),
  draw(scene) {
    const { rows, count } = scene.facts.view;
    const [size, signs] = [rows.length, markup(scene.node)];
    const pointAt = (row, column) => {
      const move = GO_COLUMNS[column] + (size - row);
      const mark = rows[row][column];
      const sign = signs.get(String.fromCharCode(97 + column, 97 + row));
      const isLast = scene.facts.moves.at(-1) === move;
      const classes = [
        "stone",
        `seat${seatOf(mark)}`,
        isLast && !sign && "last",
        isLast && scene.mark,
      ];
      const owner = count?.owners[row][column] ?? mark;
      const isDead = mark !== "." && owner !== mark;
      const territory = owner !== mark && html("span", { class: `territory seat${seatOf(owner)}` });
      return {
        ...pickable(scene, move),
        // The service says why an empty point is banned.
        onPick: () =>
          mark === "." && scene.legal.length && !scene.legal.includes(move)
            ? scene.say(move)
            : scene.play(move),
        label: `${move}: ${holder(scene, mark)}${isDead ? ", dead" : ""}`,
        content: [
          html(
            "span",
            { class: [...classes, isDead && "dead"] },
            sign ? html("b", {}, sign) : !count && hint(scene, move),
          ),
          territory,
        ],
      };
    };
    const attributes = { class: ["board", "go", `turn${scene.facts.player}`], "--size": size };
    return html("div", attributes, goLines(size), grid(size, size, pointAt));
  },
};

function tally({ count: { scoring, areas, dead, lead }, komi }) {
  if (lead === null) return html("p", { id: "count", class: "quiet" }, "It is too early to count.");
  const leader = lead ? `${lead > 0 ? "Black" : "White"} leads by ${Math.abs(lead)}` : "It is even";
  const removed = dead ? ` ${dead} faded stone${dead > 1 ? "s are" : " is"} judged dead.` : "";
  const words = `By ${scoring}, Black has ${areas[0]}, and White ${areas[1]} with ${komi} komi. ${leader}.`;
  return html("p", { id: "count", class: "quiet" }, words + removed);
}

function goLines(size) {
  const [last, corner] = [size - 1, size < 12 ? 2 : 3];
  const lines = range(size).map((at) => `M${at} 0V${last}M0 ${at}H${last}`);
  const corners =
    size < 8 ? [] : [corner, last - corner, ...(size > 14 && size % 2 ? [last / 2] : [])];
  const stars = corners.flatMap((x) => corners.map((y) => [x, y]));
  if (size % 2) stars.push([last / 2, last / 2]);
  const names = range(size).map((at) => [
    svg("text", { x: at, y: last + 0.76 }, GO_COLUMNS[at]),
    svg("text", { x: -0.7, y: at }, size - at),
  ]);
  return svg(
    "svg",
    {
      viewBox: `-1 -1 ${size + 1} ${size + 1}`,
      "aria-hidden": true,
      "font-size": 0.2 + size / 70,
    },
    svg("path", { d: lines.join("") }),
    stars.map(([cx, cy]) => svg("circle", { cx, cy, r: 0.08 })),
    names,
  );
}
