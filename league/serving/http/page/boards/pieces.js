// The chess pieces, by their letters in a FEN.

import { svg } from "../dom.js";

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

export const isWhite = (letter) => letter === letter.toUpperCase();

export function piece(letter) {
  const [outlines, inner] = SHAPES[letter.toLowerCase()];
  return svg(
    "svg",
    { viewBox: "0 0 100 100", class: ["piece", isWhite(letter) ? "white" : "black"] },
    [...outlines, BASE].map((d) => svg("path", { d })),
    svg("path", { d: `${inner}M33 75h34`, class: "inner" }),
  );
}
