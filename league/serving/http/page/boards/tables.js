// Games played with buttons: cards, dice, and the plain view of any other game.

import { html, range, svg } from "../dom.js";
import { chips } from "../logic/speech.js";

const SUITS = { s: "♠", h: "♥", d: "♦", c: "♣" };
const AS_TEXT = "\ufe0e"; // Or a phone draws the suit as an emoji.
const PIPS = ["4", "26", "246", "0268", "02468", "023568"]; // Cells of a 3 by 3 square.

const everyMove = (scene) => scene.legal;

export function card(name) {
  if (!name) return html("span", { class: "card back", role: "img", "aria-label": "hidden card" });
  const classes = ["card", ["h", "d"].includes(name[1]) && "red"];
  const suit = name[1] && html("span", {}, SUITS[name[1]] + AS_TEXT);
  return html("span", { class: classes, role: "img", "aria-label": name }, name[0], suit);
}

function die(face) {
  const pip = (cell) =>
    svg("circle", { cx: 26 + 24 * (cell % 3), cy: 26 + 24 * Math.floor(cell / 3), r: 9 });
  const attributes = { viewBox: "0 0 100 100", role: "img", "aria-label": face ?? "hidden die" };
  const pips = [...(PIPS[face - 1] ?? "")].map(pip);
  return svg("svg", { ...attributes, class: ["die", !face && "back"] }, pips);
}

/** How a hand of poker ends. */
export const folding = {
  isFolded: ({ moves }) => moves.at(-1) === "f",
  showdown: ({ view }) => `A showdown for ${chips(Math.min(...view.stakes))}`,
};

/** Two seats across a table, with the person's own at the bottom. */
export function felt(scene, drawHand, middle, noteOf = () => null) {
  const aside = (player) => {
    if (scene.side !== null) return html("small", {}, scene.league.players[player]);
    return player === scene.seat && html("small", {}, "You");
  };
  const seat = (player) =>
    html(
      "div",
      { class: ["seat", scene.facts.player === player && "acting"] },
      html("span", { class: "name" }, scene.nameOf(player), aside(player)),
      html("span", { class: "held" }, drawHand(scene.hands[player])),
      html("span", { class: "note" }, noteOf(player)),
    );
  const near = scene.seat ?? 0;
  const centre = html("div", { class: "middle" }, middle);
  return html("div", { class: "board felt" }, seat(1 - near), centre, seat(near));
}

export const poker = {
  ...folding,
  example: "betting, as in cr",
  buttons: everyMove,
  hand: card,
  draw(scene) {
    const { board, stakes } = scene.facts.view;
    const pot = html("span", { class: "pot" }, `Pot ${stakes[0] + stakes[1]}`);
    return felt(scene, card, [board.map(card), pot], (player) => `${stakes[player]} in`);
  },
};

export const dice = {
  example: "bids, as in 1-3 1-5",
  buttons: everyMove,
  hand: (name) => [...name].map(die),
  draw(scene) {
    const { view, moves } = scene.facts;
    const drawHand = (hand) => range(view.dice).map((at) => die(hand?.[at]));
    const [count, face] = moves.findLast((move) => move !== "liar")?.split("-") ?? [];
    const bid = count ? [html("span", { class: "bid" }, `${count} ×`), die(face)] : "No bid yet";
    const wild = html("span", { class: "pot" }, `${view.faces} is wild`);
    return felt(scene, drawHand, [bid, wild]);
  },
};

export const plain = {
  example: "moves",
  buttons: everyMove,
  draw({ facts, hands, nameOf }) {
    const held = hands.map(
      (hand, seat) =>
        hand && hand !== "none" && html("p", {}, `${nameOf(seat)}: `, html("b", {}, hand)),
    );
    return html("div", { class: "board plain" }, html("pre", {}, facts.board), held);
  },
};
