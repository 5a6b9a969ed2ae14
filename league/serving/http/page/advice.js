// The advice panel: the selector's move, each member's proposal, the candidates and the strategy.

import { html, percent, signed } from "./dom.js";

const CANDIDATES_SHOWN = 7;
const PLIES_SHOWN = 9;
const MOST_STACKED = 4;
// What each rule does, and the name of its score.
const RULES = {
  joint: ["All members guide one search. Each shows how likely it found the chosen move."],
  "run-off": ["Each member proposes a move, and the first one judges them with more search."],
  visit: ["Each member searches alone, and the move with the most visits plays.", "score"],
  value: ["Each member searches alone, and the highest score, its best value, plays.", "score"],
  lcb: ["Each member searches alone, and the highest lower bound on a value plays.", "bound"],
  gap: ["Each member searches alone, and the highest score for a clear lead plays.", "score"],
};
const MIXED_RULE = "One member plays the whole game: the one with the best worst case in self-play.";

const count = (number) => number.toLocaleString("en");

/** `play` is null where the advice is about a move that the league makes. */
export function drawAdvice(advice, context) {
  const { league, play, isLeagues, isSearching } = context;
  const byMove = new Map(advice.candidates.map((candidate) => [candidate.move, candidate]));
  const label = (move) => byMove.get(move)?.san ?? context.label(move);
  const moveButton = (move, key, attributes = {}, text = label(move)) =>
    play
      ? html("button", { ...attributes, "data-key": key, onclick: () => play(move) }, text)
      : html("span", attributes, text);
  const leagues = isSearching ? "The league is weighing" : "The league played";
  const holding = context.hand && context.hand !== "none" ? ` with ${context.hand}` : "";
  const title = isLeagues ? leagues : `Advice for ${advice.point_of_view}${holding}`;
  const choice = html("strong", { id: "choice", "data-move": advice.move }, label(advice.move));
  const isMixed = league.hidden_information;
  return [
    html(
      "div",
      { class: "verdict" },
      html("div", { role: "status" }, html("h3", {}, title), choice),
      meter(advice, league),
      play && moveButton(advice.move, "follow", { class: "primary" }, "Play it"),
    ),
    advice.wdl && chances(advice.wdl),
    isMixed && mix(advice, label),
    html("p", { class: "quiet", id: "reason" }, `${advice.reason} ${effort(advice, context)}`),
    advice.members.length > 1 && members(advice, label(advice.move), moveButton, isMixed),
    candidates(advice, moveButton, isMixed),
    html("p", { class: "quiet" }, scale(advice, league)),
    drawChart(advice, context),
  ];
}

export function drawChart(advice, { label, drawHand, hand }) {
  if (!advice.strategy) return null;
  const title = `How ${advice.point_of_view} plays each hand, by member ${advice.member}`;
  return [html("h3", {}, title), chart(advice.strategy, label, drawHand, hand)];
}

function mix({ candidates }, label) {
  const played = candidates.filter(({ probability }) => probability >= 0.005);
  if (played.length < 2) return null;
  const parts = played.map(({ move, probability }) => `${label(move)} ${percent(probability)}`);
  const words = `This move was drawn from a mix: ${parts.slice(0, CANDIDATES_SHOWN).join(", ")}.`;
  return html("p", { id: "mix" }, `${words} The value is that of the whole mix.`);
}

function effort({ simulations: spent, proven }, { budget, isSearching }) {
  if (isSearching) return `Searching: ${count(spent)} of ${count(budget)} simulations…`;
  return `${count(spent)} simulation${spent === 1 ? "" : "s"}${proven ? ", and a proof" : ""}.`;
}

function scale({ point_of_view: side }, { max_payoff: largest, game }) {
  if (largest !== 1) return `A value is what ${side} can expect to gain from the whole game.`;
  const caveat = game.startsWith("chess") ? " They are not material." : "";
  return `Values are for ${side}, from −1 (a sure loss) to +1 (a sure win).${caveat}`;
}

function meter({ value, proven, mate, point_of_view: side }, { max_payoff: largest, game }) {
  const share = Math.max(-1, Math.min(1, value / largest)) / 2;
  const fill = { "--from": Math.min(share, 0) + 0.5, "--share": Math.abs(share) };
  const [wins, loses] = game.startsWith("chess") ? ["Mate", "Mated"] : ["Wins", "Loses"];
  const words = mate ? `${mate > 0 ? wins : loses} in ${Math.abs(mate)}` : signed(value);
  const whose = mate ? "" : ` for ${side}${proven ? ", proven" : ""}`;
  return html(
    "div",
    { class: "value" },
    html("span", {}, html("b", {}, words), whose),
    html("span", { class: ["meter", value < 0 && "behind"], ...fill }),
  );
}

function chances(wdl) {
  const names = ["win", "draw", "loss"];
  const words = wdl.map((share, at) => `${names[at]} ${percent(share)}`);
  const part = (share, at) =>
    share >= 0.005 &&
    html("span", { class: names[at], "--share": share, title: words[at] }, share >= 0.18 && words[at]);
  const attributes = { class: "stack wdl", role: "img", "aria-label": words.join(", ") };
  return html("div", attributes, wdl.map(part));
}

function members(advice, chosen, moveButton, isMixed) {
  const [explanation, scoreName = "score"] = isMixed ? [MIXED_RULE] : (RULES[advice.rule] ?? []);
  const proposal = ({ member, move, value, role, score }) => {
    // A level's move may be nobody's. A mixed strategy's is a draw from the chosen member's mix.
    const isChosen = member === advice.member && (isMixed || move === advice.move);
    const figure =
      advice.rule === "joint"
        ? `${chosen}: ${(100 * score).toFixed(1)}%`
        : `${scoreName} ${score?.toFixed(score > 9 ? 0 : 2).replace(/^-(?=0\.00)/, "")}`;
    const own = `${isMixed ? "its mix" : "it says"} ${signed(value)}`;
    return html(
      "li",
      { class: [isChosen && "chosen"] },
      html("small", {}, role && html("b", {}, role), `Member ${member}`),
      moveButton(isChosen ? advice.move : move, `member ${member}`, { class: "move" }),
      html("small", { class: "score" }, score === null ? own : figure),
      isChosen && html("span", { class: "badge" }, "chosen"),
    );
  };
  return [
    html("h3", {}, explanation ?? "Members"),
    html("ul", { class: "members" }, advice.members.map(proposal)),
  ];
}

function candidates(advice, moveButton, isMixed) {
  const isTree = advice.candidates.some((candidate) => candidate.visits !== null);
  const then = ({ move, line }) => advice.written_lines[move] ?? line.slice(1, PLIES_SHOWN).join(" ");
  const row = (candidate) => {
    const { move, probability, value, visits } = candidate;
    const support = isTree ? count(visits) : percent(probability);
    return [
      html("th", { scope: "row" }, moveButton(move, `candidate ${move}`, { class: "move" })),
      html("td", {}, html("span", { class: "share", "--share": probability }, support)),
      html("td", { class: "number" }, signed(value)),
      isTree && html("td", { class: "notation line" }, then(candidate)),
    ];
  };
  const support = isTree ? "Visits" : isMixed ? "Probability" : "Search";
  const heads = ["Move", support, "Value", ...(isTree ? ["Then"] : [])];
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
