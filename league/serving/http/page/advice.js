// The advice panel: the selector's move, each member's proposal, the candidates and the strategy.

import { html, percent, signed } from "./dom.js";

const CANDIDATES_SHOWN = 7;
const PLIES_SHOWN = 9;
const MOST_STACKED = 4;

/** `play` is null where the advice is about a move that has been made. */
export function drawAdvice(advice, { league, label, drawHand, hand, play }) {
  const moveButton = (move, key, attributes = {}, text = label(move)) =>
    play
      ? html("button", { ...attributes, "data-key": key, onclick: () => play(move) }, text)
      : html("span", attributes, text);
  return [
    html(
      "div",
      { class: "verdict" },
      html(
        "div",
        { role: "status" },
        html("h3", {}, play ? `Advice for ${advice.point_of_view}` : "The league played"),
        html("strong", { id: "choice", "data-move": advice.move }, label(advice.move)),
      ),
      meter(advice, league.max_payoff),
      play && moveButton(advice.move, "follow", { class: "primary" }, "Play it"),
    ),
    html("p", { class: "quiet" }, account(advice, league)),
    html("h3", {}, league.hidden_information ? "Each member's likeliest move" : "Members"),
    html(
      "ul",
      { class: "members" },
      advice.members.map((own) => proposal(own, advice, moveButton)),
    ),
    candidates(advice, moveButton, league.hidden_information),
    advice.strategy && [
      html("h3", {}, `Strategy of member ${advice.member}, hand by hand`),
      chart(advice.strategy, label, drawHand, hand),
    ],
  ];
}

function account({ reason, simulations, move, candidates }, league) {
  const share = candidates.find((candidate) => candidate.move === move).probability;
  const isDrawn = league.hidden_information && share < 0.995;
  const draw = isDrawn ? ` It mixes its moves, and this one was drawn at ${percent(share)}.` : "";
  return `${reason}${draw} ${simulations.toLocaleString("en")} simulations.`;
}

function meter({ value, proven, point_of_view: side }, largest) {
  const share = Math.max(-1, Math.min(1, value / largest)) / 2;
  const fill = { "--from": Math.min(share, 0) + 0.5, "--share": Math.abs(share) };
  return html(
    "div",
    { class: "value" },
    html("span", {}, html("b", {}, signed(value)), ` for ${side}${proven ? ", proven" : ""}`),
    html("span", { class: ["meter", value < 0 && "behind"], ...fill }),
  );
}

function proposal({ member, move, value }, advice, moveButton) {
  const isChosen = member === advice.member;
  return html(
    "li",
    { class: [isChosen && "chosen"] },
    html("small", {}, `Member ${member}`),
    moveButton(move, `member ${member}`, { class: "move" }),
    html("small", {}, signed(value)),
    isChosen && html("span", { class: "badge" }, "chosen"),
  );
}

function candidates(advice, moveButton, isMixed) {
  const hasLines = advice.candidates.some((candidate) => candidate.line.length);
  const row = ({ move, probability, value, line }) => [
    html("th", { scope: "row" }, moveButton(move, `candidate ${move}`, { class: "move" })),
    html("td", {}, html("span", { class: "share", "--share": probability }, percent(probability))),
    html("td", { class: "number" }, signed(value)),
    hasLines && html("td", { class: "notation line" }, line.slice(1, PLIES_SHOWN).join(" ")),
  ];
  const heads = [
    "Move",
    isMixed ? "Probability" : "Search",
    "Value",
    ...(hasLines ? ["Then"] : []),
  ];
  return table("candidates", heads, advice.candidates.slice(0, CANDIDATES_SHOWN).map(row));
}

/** A stacked bar for each hand where moves are few, and otherwise a shaded table. */
function chart(strategy, label, drawHand, ownHand) {
  const moves = [...new Set(Object.values(strategy).flatMap(Object.keys))];
  const stacked = (shares) => {
    const part = (move, index) =>
      shares[move] >= 0.005 &&
      html(
        "span",
        {
          class: `series${index}`,
          "--share": shares[move],
          title: `${label(move)} ${percent(shares[move])}`,
        },
        shares[move] >= 0.12 && percent(shares[move]),
      );
    const words = Object.keys(shares).map((move) => `${label(move)} ${percent(shares[move])}`);
    return html(
      "td",
      {},
      html("div", { class: "stack", role: "img", "aria-label": words.join(", ") }, moves.map(part)),
    );
  };
  const shaded = (shares) =>
    moves.map((move) => {
      const share = shares[move] ?? 0;
      return html(
        "td",
        { class: "heat", "--share": share },
        share >= 0.005 && Math.round(100 * share),
      );
    });
  const isStacked = moves.length <= MOST_STACKED;
  const legend = moves.map((move, index) =>
    html("span", { class: `key series${index}` }, label(move)),
  );
  const rows = Object.entries(strategy).map(([hand, shares]) => [
    html("th", { scope: "row", class: [hand === ownHand && "own"] }, drawHand(hand)),
    isStacked ? stacked(shares) : shaded(shares),
  ]);
  const heads = isStacked ? ["Hand", legend] : ["%", ...moves.map(label)];
  return html("div", { class: "scroll", tabindex: 0 }, table("chart", heads, rows));
}

function table(name, heads, rows) {
  const head = html(
    "tr",
    {},
    heads.map((text) => html("th", { scope: "col" }, text)),
  );
  const body = rows.map((cells) => html("tr", {}, cells));
  return html("table", { class: name }, html("thead", {}, head), html("tbody", {}, body));
}
