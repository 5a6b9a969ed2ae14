// The chess board: drag a piece, or pick it and then its square.

import { button, byKey, html, svg } from "../dom.js";
import { commandIn, MARK_SIGNS } from "../logic/words.js";
import { grid } from "./grid.js";
import { isWhite, piece } from "./pieces.js";

const FILES = "abcdefgh";
const NAMES = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };
const LEAST_DRAG = 5; // Pixels. Less is a click.
const SLIDE = 130; // Milliseconds.

let lifted = null; // The square of the piece that is being dragged.
let dropped = null; // The move that was last dragged, which needs no slide.

const cellAt = (square) => byKey(`cell ${square}`);

export const chess = {
  example: "a FEN, a PGN or moves",
  suffix: "pgn",
  canFlip: true,
  ending: ({ view }) => ` by ${view.ending}`,
  controls: ({ facts, claimDraw }) =>
    facts.view.claim &&
    claimDraw &&
    button("claim", claimDraw, `Claim a draw by ${facts.view.claim}`),
  ledger: ({ facts }) => html("p", { id: "fen", class: "quiet", title: "FEN" }, facts.current),
  draw(scene) {
    const attributes = { class: "board chess", onpointerdown: (event) => drag(event, scene) };
    return html(
      "div",
      attributes,
      grid(8, 8, (...at) => square(scene, ...at)),
      arrows(scene),
      promotions(scene),
    );
  },
  drawn({ facts, stepped }) {
    const move = facts.moves.at(-1) ?? "";
    const [from, to] = [cellAt(move.slice(0, 2)), cellAt(move.slice(2, 4))];
    if (stepped !== 1 || !to || move === dropped || matchMedia("(prefers-reduced-motion)").matches)
      return;
    const translate = `${from.offsetLeft - to.offsetLeft}px ${from.offsetTop - to.offsetTop}px`;
    to.querySelector(".piece")?.animate({ translate: [translate, "0 0"], zIndex: [3, 3] }, SLIDE);
  },
};

/** The moves from one square to another, of which a promotion has four. */
function movesBetween({ facts, legal }, from, to) {
  const asked = facts.view.castling[from + to] ?? from + to;
  return legal.filter((move) => move.startsWith(asked));
}

function arrive(scene, moves) {
  if (moves.length === 1) scene.play(moves[0]);
  else scene.pick(moves[0].slice(0, 4), `promote ${moves[0].slice(0, 4)}q`);
}

function square(scene, row, column) {
  const { facts, legal, picked, isFlipped, mark } = scene;
  const [rank, file] = isFlipped ? [row + 1, 7 - column] : [8 - row, column];
  const [name, last] = [FILES[file] + rank, facts.moves.at(-1) ?? ""];
  const letter = facts.view.rows[8 - rank][file].replace(".", "");
  const arrivals = picked ? movesBetween(scene, picked.slice(0, 2), name) : [];
  const canLeave = legal.some((move) => move.startsWith(name));
  const holder = letter && `${isWhite(letter) ? "white" : "black"} ${NAMES[letter.toLowerCase()]}`;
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
      canLeave && "movable",
      name === lifted && "lifted",
    ],
    content: [
      column === 0 && html("small", { class: "rank" }, rank),
      row === 7 && html("small", { class: "file" }, FILES[file]),
      letter && piece(letter),
      mark &&
        name === last.slice(2, 4) &&
        html("span", { class: ["glyph", mark] }, MARK_SIGNS[mark]),
    ],
    onPick() {
      dropped = null;
      if (arrivals.length) arrive(scene, arrivals);
      else scene.pick(canLeave && name !== picked ? name : null);
    },
  };
}

function drag(down, scene) {
  const cell = down.target.closest(".movable");
  if (!cell || down.button || !down.isPrimary) return;
  const squareOf = (element) => element?.closest(".cell")?.dataset.key.slice(-2);
  const from = squareOf(cell);
  const ghost = html(
    "div",
    { class: "ghost", "--side": `${cell.offsetWidth}px` },
    cell.querySelector(".piece").cloneNode(true),
  );
  const ended = new AbortController();
  const follow = ({ clientX: x, clientY: y }) => {
    ghost.style.translate = `${x}px ${y}px`;
    if (ghost.isConnected || Math.hypot(x - down.clientX, y - down.clientY) < LEAST_DRAG) return;
    lifted = from;
    document.body.append(ghost);
    scene.pick(from);
  };
  const drop = async ({ type, clientX: x, clientY: y }) => {
    ended.abort();
    if (!ghost.isConnected) return;
    const to = type === "pointerup" && squareOf(document.elementFromPoint(x, y));
    const moves = to ? movesBetween(scene, from, to) : [];
    // The piece stays in the hand until the board shows its move.
    if (moves.length === 1) await scene.play((dropped = moves[0]));
    if (lifted === from) lifted = null;
    ghost.remove();
    if (moves.length > 1) arrive(scene, moves);
    else if (!lifted) scene.pick(null);
  };
  addEventListener("pointermove", follow, ended);
  addEventListener("pointerup", drop, ended);
  addEventListener("pointercancel", drop, ended);
}

function promotions({ picked, facts, play }) {
  if (picked?.length !== 4) return null;
  const choice = (letter) => {
    const onclick = ({ detail }) => {
      if (!detail) cellAt(picked.slice(2)).focus();
      play(picked + letter);
    };
    const drawn = piece(facts.player === 0 ? letter.toUpperCase() : letter);
    return button(`promote ${picked}${letter}`, onclick, drawn, {
      "aria-label": `Promote to ${NAMES[letter]}`,
    });
  };
  const onkeydown = (event) => {
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    event.target[/Left|Up/.test(event.key) ? "previousSibling" : "nextSibling"]?.focus();
  };
  return html(
    "div",
    { class: "promotions", "data-key": "promotions", onkeydown },
    [..."qrbn"].map(choice),
  );
}

/** The advised move over the members' others, and the arrows and rings of a file's note. */
function arrows({ advice, isFlipped, node }) {
  const centre = (name) => {
    const [x, y] = [FILES.indexOf(name[0]) + 0.5, 8.5 - Number(name[1])];
    return isFlipped ? [8 - x, 8 - y] : [x, y];
  };
  const arrow = (move, kind) => {
    const [[x, y], [toX, toY]] = [centre(move), centre(move.slice(2))];
    const length = Math.hypot(toX - x, toY - y);
    const degrees = (Math.atan2(toY - y, toX - x) * 180) / Math.PI;
    const d = `M.28-.08H${length - 0.36}v-.14l.38 .22-.38 .22v-.14H.28z`;
    return svg("path", { d, transform: `translate(${x} ${y}) rotate(${degrees})`, class: kind });
  };
  const ring = (name, kind) =>
    svg("circle", { cx: centre(name)[0], cy: centre(name)[1], r: 0.45, class: kind });
  const noted = (command, shape, draw) =>
    (commandIn(node.comment, command)?.match(shape) ?? []).map((word) =>
      draw(word.slice(1), `noted${word[0]}`),
    );
  const proposed = new Set(advice ? [advice.move, ...advice.members.map(({ move }) => move)] : []);
  return svg(
    "svg",
    { viewBox: "0 0 8 8", class: "arrows", "aria-hidden": true },
    noted("csl", /[RGBY][a-h][1-8]/g, ring),
    noted("cal", /[RGBY]([a-h][1-8]){2}/g, arrow),
    [...proposed].reverse().map((move) => arrow(move, move === advice.move ? "best" : "other")),
  );
}
