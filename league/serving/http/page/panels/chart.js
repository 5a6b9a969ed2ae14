// How a member plays each hand: a stacked bar for each where moves are few, else a shaded table.

import { html, table } from "../dom.js";
import { labelOf } from "../logic/speech.js";
import { percent } from "../logic/words.js";

const MOST_STACKED = 4;
const LEAST_SHOWN = 0.005;

export function chart({ reply, facts }, drawHand, ownHand) {
  const { strategy } = reply;
  if (!strategy) return null;
  const label = (move) => labelOf(move, facts);
  const moves = [...new Set(Object.values(strategy).flatMap(Object.keys))];
  const stacked = (shares) => {
    const words = (move) => `${label(move)} ${percent(shares[move])}`;
    const part = (move, at) =>
      shares[move] >= LEAST_SHOWN &&
      html(
        "span",
        { class: `series${at}`, "--share": shares[move], title: words(move) },
        shares[move] >= 0.16 && percent(shares[move]),
      );
    const attributes = {
      class: "stack",
      role: "img",
      "aria-label": Object.keys(shares).map(words).join(", "),
    };
    return html("td", {}, html("div", attributes, moves.map(part)));
  };
  const shaded = (shares) =>
    moves.map((move) => {
      const share = shares[move] ?? 0;
      return html(
        "td",
        { class: "heat", "--share": share },
        share >= LEAST_SHOWN && Math.round(100 * share),
      );
    });
  const isStacked = moves.length <= MOST_STACKED;
  const legend = moves.map((move, at) => html("span", { class: `key series${at}` }, label(move)));
  const row = ([hand, shares]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row", class: [hand === ownHand && "own"] }, drawHand(hand)),
      isStacked ? stacked(shares) : shaded(shares),
    );
  const heads = isStacked ? ["Hand", legend] : ["%", ...moves.map(label)];
  return [
    html("h3", {}, `How ${reply.point_of_view} plays each hand, by member ${reply.member}`),
    html(
      "div",
      { class: "scroll", tabindex: 0 },
      table("chart", heads, Object.entries(strategy).map(row)),
    ),
  ];
}
