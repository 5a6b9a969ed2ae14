// Hold'em's 13×13 chart: how the mover plays each hand of its range, with one hand in detail.

import { walkable } from "../boards/grid.js";
import { card } from "../boards/tables.js";
import { button, html, table } from "../dom.js";
import { cardsOf, classOf, combosOf, isSameHand, RANKS, totalOf } from "../logic/holdem.js";
import { capital } from "../logic/speech.js";
import { percent } from "../logic/words.js";

const LEAST_SHOWN = 0.005;
const LEAST_HEIGHT = 0.08; // Of a cell, so that a rare hand's colours still show.
const BET_HUES = [48, 8]; // From the smallest to the largest, which is also the darkest.
const BET_LIGHTNESS = [76, 64];

/** Each move's colour, with the moves in the order of their size. */
export function coloursOf({ actions }) {
  const size = (move) => totalOf(move) || (move === "c" ? 0 : -1);
  const moves = Object.keys(actions).sort((a, b) => size(a) - size(b));
  const bets = moves.filter((move) => totalOf(move) && !actions[move].startsWith("all in"));
  const colour = (move) => {
    if (!bets.includes(move)) return `var(--${{ f: "fold", c: "call" }[move] ?? "all-in"})`;
    const along = bets.length > 1 ? bets.indexOf(move) / (bets.length - 1) : 0.5;
    const between = ([first, last]) => Math.round(first + along * (last - first));
    return `hsl(${between(BET_HUES)} 90% ${between(BET_LIGHTNESS)}%)`;
  };
  return new Map(moves.map((move) => [move, colour(move)]));
}

/** The chart and its detail. `own` is the person's hand if this is the person's range,
 * and `hold` takes up one of its hands. */
export function rangeChart(chart, { title, own, cell, pickCell, moveCell, hold }) {
  const heading = html("h3", {}, title);
  if (!chart.play) return [html("div", { id: "range" }, heading, "No hand of it comes this way.")];
  const [colours, board] = [coloursOf(chart), cardsOf(chart.board)];
  const cells = chart.grid.flat().map((found) => {
    const hands = combosOf(found.hand, board);
    return { ...found, hands, weight: found.play ? found.combos / hands.length : 0 };
  });
  const ownName = own && classOf(own);
  const picked =
    cells.find(({ hand }) => hand === (cell ?? ownName)) ?? cells.find(({ play }) => play);
  const heaviest = Math.max(...cells.map(({ weight }) => weight));
  const drawCell = (found) => {
    const { hand, play, weight } = found;
    const words = `${hand}${hand === ownName ? ", your hand" : ""}: ${playWords(found, chart)}`;
    const attributes = {
      class: [!play && "absent", hand === ownName && "own"],
      "aria-label": words,
      "aria-current": found === picked,
      title: words,
      tabindex: found === picked ? 0 : -1,
      onfocus: () => found === picked || pickCell(hand),
      "--stripes": play ? stripes(play, colours) : "none",
      "--weight": Math.max(LEAST_HEIGHT, weight / heaviest).toFixed(3),
    };
    return button(`range ${hand}`, () => pickCell(hand), hand, attributes);
  };
  const attributes = {
    class: "range",
    role: "group",
    "aria-label": `${title}. Use the arrow keys.`,
    onkeydown: walkable(RANKS.length),
  };
  const key = "Suited hands are above the diagonal. The likelier a hand, the fuller its cell.";
  return [
    html("div", { id: "range" }, heading, html("div", attributes, cells.map(drawCell))),
    html(
      "div",
      { id: "detail" },
      legend(chart, colours, picked, moveCell),
      html("p", { id: "combos", class: "quiet" }, combosWords(picked)),
      hold && holdButtons(picked, own, hold),
      html("p", { class: "quiet" }, key),
    ),
  ];
}

/** The largest bet is on the left, as other solvers draw it. */
function stripes(play, colours) {
  let edge = 0;
  const stops = [...colours].reverse().map(([move, colour]) => {
    const from = edge;
    edge += 100 * (play[move] ?? 0);
    return `${colour} ${from.toFixed(1)}% ${edge.toFixed(1)}%`;
  });
  return `linear-gradient(90deg, ${stops.join(", ")})`;
}

function playWords({ play }, { actions }) {
  const played = Object.entries(play ?? {}).filter(([, share]) => share >= LEAST_SHOWN);
  const words = played.map(([move, share]) => `${percent(share)} ${actions[move]}`);
  return words.join(", ") || "not in the range";
}

function legend(chart, colours, picked, moveCell) {
  const row = ([move, colour]) =>
    html(
      "tr",
      { "--series": colour },
      html(
        "th",
        { scope: "row" },
        html("span", { class: "key" }),
        moveCell(move, `legend ${move}`, capital(chart.actions[move])),
      ),
      [chart, picked].map(({ play }) =>
        html("td", { class: "number" }, play ? percent(play[move] ?? 0) : "–"),
      ),
    );
  return table("legend", ["Move", "Range", picked.hand], [...colours].map(row));
}

function combosWords({ hand, hands, combos, play }) {
  if (!hands.length) return `The board leaves no ${hand}.`;
  if (!play) return `${hand} never comes this way.`;
  const count = combos < 0.005 ? "under 0.01" : Number(combos.toFixed(2));
  return `${hand} comes this way with ${count} of its ${hands.length} combos.`;
}

function holdButtons({ hands }, own, hold) {
  const choice = (hand) =>
    button(`hold ${hand}`, () => hold(hand), cardsOf(hand).map(card), {
      class: "bare",
      "aria-label": `Hold ${hand}`,
      "aria-pressed": isSameHand(hand, own),
    });
  return html(
    "div",
    { class: "row combos" },
    hands.length > 0 && [html("span", { class: "quiet" }, "Hold"), hands.map(choice)],
  );
}
