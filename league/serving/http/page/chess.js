// The chess board: pick a piece, then its square.

import { button, html, svg } from "./dom.js";
import { grid } from "./grid.js";

const FILES = "abcdefgh";
const NAMES = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };
const BASE = "M24 88h52v-7q0-5-6-6H30q-6 1-6 6z";
const ball = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;
const QUEEN_TIPS = [
  [17, 31],
  [34, 21],
  [50, 16],
  [66, 21],
  [83, 31],
];
// Drawn here because fonts disagree about chess pieces. Each has outlines, then inner lines.
const SHAPES = {
  p: [["M39 44h22v6h-5q1 15 11 25H33q10-10 11-25h-5z", ball(50, 32, 12)], ""],
  r: [["M28 18h10v8h7v-8h10v8h7v-8h10v17l-7 6v26l6 8H29l6-8V41l-7-6z"], "M38 41h24M38 67h24"],
  n: [
    [
      "M33 75c0-14 12-19 15-30-5 4-10 5-14 7-2 3-5 7-9 5-4-1-7-5-5-9 4-8 9-17 16-23l1-11 9 8c20 1 29 22 27 53z",
    ],
    `${ball(38, 35, 1)}M54 30c9 7 13 20 13 37`,
  ],
  b: [
    [
      "M50 19c12 9 18 18 17 28-1 6-4 10-8 13l7 15H34l7-15c-4-3-7-7-8-13-1-10 5-19 17-28z",
      ball(50, 15, 5),
    ],
    "M50 35v14M43 42h14M44 60h12",
  ],
  q: [
    [
      "M31 75 17 33l17 19V23l11 27 5-32 5 32 11-27v29l17-19-14 42z",
      ...QUEEN_TIPS.map((at) => ball(...at, 4.5)),
    ],
    "M34 66q16-5 32 0",
  ],
  k: [
    [
      "M47 8h6v7h7v6h-7v12h-6V21h-7v-6h7z",
      "M31 75c-2-11-13-17-13-29 0-12 17-15 25-6 0-11 14-11 14 0 8-9 25-6 25 6 0 12-11 18-13 29z",
    ],
    "M50 44v18M34 66q16-5 32 0",
  ],
};

const isWhite = (letter) => letter === letter.toUpperCase();

function piece(letter) {
  const [outlines, inner] = SHAPES[letter.toLowerCase()];
  return svg(
    "svg",
    { viewBox: "0 0 100 100", class: ["piece", isWhite(letter) ? "white" : "black"] },
    [...outlines, BASE].map((d) => svg("path", { d })),
    svg("path", { d: `${inner}M33 75h34`, class: "inner" }),
  );
}

export const chess = {
  example: "FEN, PGN or moves",
  suffix: "pgn",
  canFlip: true,
  ending: ({ view }) => ` by ${view.ending}`,
  controls: ({ facts, claimDraw }) =>
    facts.view.claim && claimDraw && button("claim", claimDraw, `Claim a draw by ${facts.view.claim}`),
  draw(scene) {
    const { facts, legal, picked, isFlipped } = scene;
    const last = facts.moves.at(-1) ?? "";
    const squareAt = (row, column) => {
      const [rank, file] = isFlipped ? [row + 1, 7 - column] : [8 - row, column];
      const name = FILES[file] + rank;
      const letter = facts.view.rows[8 - rank][file].replace(".", "");
      const asked = picked && (facts.view.castling[picked + name] ?? picked.slice(0, 2) + name);
      const arrivals = legal.filter((move) => asked && move.startsWith(asked));
      const canLeave = legal.some((move) => move.startsWith(name));
      const holder =
        letter && `${isWhite(letter) ? "white" : "black"} ${NAMES[letter.toLowerCase()]}`;
      return {
        name,
        label: `${name}: ${holder || "empty"}${name === picked ? ", picked" : ""}`,
        isActive: canLeave || arrivals.length > 0,
        classes: [
          (rank + file) % 2 ? "dark" : "light",
          [last.slice(0, 2), last.slice(2, 4)].includes(name) && "last",
          picked?.startsWith(name) && "picked",
          facts.view.check === name && "check",
          arrivals.length && (letter ? "capture" : "target"),
        ],
        content: [
          column === 0 && html("small", { class: "rank" }, rank),
          row === 7 && html("small", { class: "file" }, FILES[file]),
          letter && piece(letter),
        ],
        onPick() {
          if (arrivals.length === 1) scene.play(arrivals[0], { ifLegal: true });
          else if (arrivals.length)
            scene.pick(arrivals[0].slice(0, 4), `promote ${arrivals[0].slice(0, 4)}q`);
          else scene.pick(canLeave && name !== picked ? name : null);
        },
      };
    };
    return html(
      "div",
      { class: "board chess" },
      grid(8, 8, squareAt),
      arrows(scene),
      promotions(scene),
    );
  },
};

function promotions({ picked, facts, play }) {
  if (picked?.length !== 4) return null;
  const choice = (letter) => {
    const attributes = {
      "aria-label": `Promote to ${NAMES[letter]}`,
      "data-key": `promote ${picked}${letter}`,
      onclick() {
        document.querySelector(`[data-key="cell ${picked.slice(2)}"]`).focus();
        play(picked + letter);
      },
    };
    return html("button", attributes, piece(facts.player === 0 ? letter.toUpperCase() : letter));
  };
  return html("div", { class: "promotions" }, [..."qrbn"].map(choice));
}

/** The selector's move, over the other members' proposals. */
function arrows({ advice, isFlipped }) {
  if (!advice) return null;
  const centre = (square) => {
    const [x, y] = [FILES.indexOf(square[0]) + 0.5, 8.5 - Number(square[1])];
    return isFlipped ? [8 - x, 8 - y] : [x, y];
  };
  const arrow = (move) => {
    const [[x, y], [toX, toY]] = [centre(move), centre(move.slice(2))];
    const length = Math.hypot(toX - x, toY - y);
    const degrees = (Math.atan2(toY - y, toX - x) * 180) / Math.PI;
    return svg("path", {
      d: `M.28-.08H${length - 0.36}v-.14l.38 .22-.38 .22v-.14H.28z`,
      transform: `translate(${x} ${y}) rotate(${degrees})`,
      class: [move === advice.move && "best"],
    });
  };
  const moves = new Set([advice.move, ...advice.members.map((proposal) => proposal.move)]);
  const attributes = { viewBox: "0 0 8 8", class: "arrows", "aria-hidden": true };
  return svg("svg", attributes, [...moves].reverse().map(arrow));
}
