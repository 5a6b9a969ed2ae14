// The advice: a headline that fits beside a phone's board, and then the reasons.

import { button, html, spaced, table } from "../dom.js";
import { leaguesLastPly } from "../logic/questions.js";
import { capital, chips, labelOf, stepAt } from "../logic/speech.js";
import { counted, idleWords, percent, signed, spotWords, worth } from "../logic/words.js";
import { chart } from "./chart.js";
import { lineOf } from "./moves.js";
import { counterWords } from "./opponent.js";
import { coloursOf, rangeChart } from "./range.js";

const CANDIDATES_SHOWN = 5;
const MIXED_SHOWN = 7;
const PLIES_SHOWN = 8;
const VALUE_OF_A_HAND =
  "A value is what you can expect to win over the whole hand, so a fold loses what you have put in.";

/** Whether the advice is about the position shown, and is for the person to play. */
const isForPerson = ({ advice, facts }) => advice?.facts === facts && advice.purpose === "advice";
const isShown = ({ advice, facts }) =>
  advice?.purpose === "advice" || (advice?.purpose === "move" && !facts.dealt);

function labelIn({ reply, facts }, move) {
  const { san, label } = reply.candidates.find((candidate) => candidate.move === move) ?? {};
  return san ?? (label ? capital(label) : labelOf(move, facts));
}

/** A bet's share of the pot is set apart, so that a narrow column breaks before it. */
function setOut(label) {
  const [, move, aside] = label.match(/^(.* bb) (\(.*\))$/) ?? [];
  return move ? [html("span", {}, move), " ", html("small", {}, aside)] : label;
}

export function headline(session) {
  const { advice, facts } = session;
  if (!isShown(session)) {
    const played =
      facts.dealt && !session.thinkingFor?.match(/move|advice/) && leagueMoves(session);
    return [played || html("p", { class: "quiet" }, idleWords(session)), askButton(session)];
  }
  const { reply } = advice;
  const leagues = advice.facts === facts ? "The league is weighing" : "The league played";
  const hasHand = session.hand && session.hand !== "none";
  const whose = hasHand
    ? `${facts.view.has_secret_moves ? "at" : "with"} ${session.hand}`
    : `for ${reply.point_of_view}`;
  const title = advice.purpose === "move" ? leagues : `Advice ${whose}`;
  const label = labelIn(advice, reply.move);
  const choice = html(
    "strong",
    { id: "choice", class: [label.length > 7 && "long"] },
    setOut(label),
  );
  return [
    html("div", { role: "status" }, html("h3", {}, title), choice),
    value(reply, session.league),
    isForPerson(session)
      ? button("follow", () => session.play(reply.move), "Play it", { class: "primary" })
      : askButton(session),
  ];
}

/** What the league did since the person's last move. Its reasons would give it away. */
function leagueMoves({ facts, seat }) {
  const steps = facts.history.map((_, ply) => stepAt(facts, ply));
  const since = steps.findLastIndex(({ player, move }) => player === seat && move !== "caught") + 1;
  const own = steps.slice(since).filter(({ player }) => player === 1 - seat);
  const named = ({ actor, label }) =>
    html("span", {}, own.length > 1 && actor && html("small", {}, `${actor}: `), label);
  const played = html(
    "strong",
    { class: [own.length > 1 ? "several" : "long"] },
    spaced(own.map(named)),
  );
  return (
    own.length > 0 && html("div", { role: "status" }, html("h3", {}, "The league played"), played)
  );
}

function askButton(session) {
  const { facts, game, thinkingFor } = session;
  if (session.isOver && session.sitting)
    return button("follow", () => session.nextHand(), "Next hand", { class: "primary" });
  if (session.isOver || facts.player === "chance" || (thinkingFor && thinkingFor !== "belief"))
    return null;
  const words = !session.isPersonsTurn
    ? "Let the league move"
    : game.side === null
      ? "Ask again"
      : "Hint";
  return (
    (!session.isPersonsTurn || session.canAdvise) && button("follow", () => session.think(), words)
  );
}

function value({ value, proven, mate, point_of_view: side }, league) {
  const [wins, loses] = league.game.startsWith("chess") ? ["Mate", "Mated"] : ["Wins", "Loses"];
  const words = mate ? `${mate > 0 ? wins : loses} in ${Math.abs(mate)}` : worth(value, league);
  const whose = mate || proven ? "proven" : `for ${league.hidden_information ? "you" : side}`;
  return html("div", { class: "value" }, html("b", {}, words), html("small", {}, whose));
}

export function reasons(session, board, scene) {
  const { advice, league } = session;
  if (league.big_blind) return holdemReasons(session, scene);
  const drawHand = (hand) => board.hand?.(hand) ?? hand;
  const own = advice?.facts.player === session.seat ? session.hand : null;
  if (advice?.purpose === "chart") return chart(advice, drawHand, own);
  if (!isShown(session)) return null;
  const { reply } = advice;
  const moveCell = moveCells(session, isForPerson(session));
  return [
    counterWords(league, reply.member),
    reply.wdl && chances(reply.wdl),
    league.hidden_information && mix(reply),
    candidates(session, moveCell),
    chart(advice, drawHand, own),
    reply.members.length > 1 && members(session, moveCell),
    html(
      "p",
      { class: "quiet", id: "reason" },
      `${proof(reply)}${reply.reason} ${effort(session)}`,
    ),
    html("p", { class: "quiet" }, scale(reply, league)),
  ];
}

const moveCells =
  (session, isPlayable) =>
  (move, key, label = labelIn(session.advice, move)) =>
    isPlayable
      ? button(key, () => session.play(move), setOut(label), { class: "move" })
      : html("span", { class: "move" }, setOut(label));

/** Advice for a hand, or a range's chart, or both. The league's own moves come with neither. */
function holdemReasons(session, scene) {
  const { advice, facts, game, league } = session;
  const offer = rangeButton(session);
  const isDecision = session.isPersonsTurn && facts.player !== "chance";
  const spot = isDecision && html("p", { id: "spot" }, spotWords(facts));
  if (!advice || advice.purpose === "move") return [spot, offer];
  const { reply, purpose } = advice;
  const hasHand = purpose === "advice";
  const moveCell = moveCells(session, purpose !== "range" && session.isPersonsTurn);
  const isOwn = purpose !== "range" && reply.player === session.seat;
  const whose = purpose === "range" ? "The league's" : `${reply.point_of_view}'s`;
  const when = purpose === "range" && facts.history[leaguesLastPly(session)].label;
  const chartOptions = {
    title: `${isOwn ? "Your" : whose} range${when ? `, before its “${when}”` : ""}`,
    own: isOwn ? session.hand : null,
    cell: scene.cell,
    pickCell: scene.pickCell,
    moveCell,
    hold: isOwn && game.side === null && scene.hold,
  };
  const [range, detail] = reply.chart ? rangeChart(reply.chart, chartOptions) : [];
  const weighed = hasHand && [mix(reply), candidates(session, moveCell)];
  return [
    spot,
    counterWords(league, reply.member),
    html("div", { class: "study" }, range, html("div", { class: "aside" }, weighed, detail)),
    hasHand && reply.members.length > 1 && members(session, moveCell),
    html("p", { class: "quiet", id: "reason" }, `${effort(session)}${accuracy(reply)}`),
    hasHand && html("p", { class: "quiet" }, VALUE_OF_A_HAND),
    offer,
  ];
}

function rangeButton(session) {
  const { advice, facts, league, thinkingFor } = session;
  const isIdle = !thinkingFor && (session.isOver || session.isPersonsTurn);
  const isOffered = facts.dealt && league.stacks && isIdle && advice?.purpose !== "range";
  const show = button("range", () => session.think("range"), "Show the league's range");
  return isOffered && leaguesLastPly(session) >= 0 && html("div", { class: "row" }, show);
}

function accuracy({ exploitability_share: share }) {
  if (share === null) return "";
  const within = Math.max(0.01, Number((100 * share).toPrecision(2)));
  const caveat = "That leaves out other bet sizes, and the network's errors on later streets.";
  return ` The search solved its tree to within ${within}% of the pot. ${caveat}`;
}

function mix({ candidates }) {
  const isMixed = candidates.filter(({ probability }) => probability >= 0.005).length > 1;
  const words = "This move was drawn from the mix below. The value above is the whole mix's.";
  return isMixed && html("p", { id: "mix", class: "quiet" }, words);
}

function proof({ mate }) {
  if (!mate) return "";
  if (mate < 0) return `Every move loses, and this one holds out for ${counted(-mate, "move")}. `;
  return mate === 1 ? "It wins at once. " : `It wins in ${mate} moves, whatever the replies. `;
}

function effort({ advice, facts, game, league, thinkingFor }) {
  const spent = advice.reply.simulations;
  const budget = counted(game.settings.simulations ?? league.default_simulations, "simulation");
  if (advice.facts === facts && thinkingFor) return `Searching: ${chips(spent)} of ${budget}…`;
  return `${counted(spent, "simulation")}.`;
}

function scale({ point_of_view: side }, { max_payoff: largest, hidden_information: isHidden }) {
  if (largest !== 1) return `A value is what ${side} can expect to gain from the whole game.`;
  return `A score is the chance of a win for ${side}${isHidden ? "" : ", with a draw as half"}.`;
}

function chances(wdl) {
  const names = ["win", "draw", "loss"];
  const words = wdl.map((share, at) => `${names[at]} ${percent(share)}`);
  const part = (share, at) =>
    share >= 0.005 &&
    html(
      "span",
      { class: names[at], "--share": share, title: words[at] },
      share >= 0.22 && words[at],
    );
  const attributes = { class: "stack wdl", role: "img", "aria-label": words.join(", ") };
  return html("div", attributes, wdl.map(part));
}

const valueHead = (league) => (league.max_payoff === 1 ? "Score" : "Value");

function candidates(session, moveCell) {
  const { advice, league, record } = session;
  const { reply, facts } = advice;
  const isTree = reply.candidates.some(({ visits }) => visits !== null);
  const colours = reply.chart && coloursOf(reply.chart);
  const row = ({ move, probability, value, visits, line, san_line: labels }) => {
    const moves = line.slice(0, PLIES_SHOWN);
    const onPick =
      isForPerson(session) && ((plies) => session.explore(record.shown.id, moves.slice(0, plies)));
    const then = lineOf(
      `line ${move}`,
      (labels ?? line).slice(0, PLIES_SHOWN),
      facts.number,
      onPick,
      1,
    );
    const share = html("span", { class: "share", "--share": probability }, percent(probability));
    return html(
      "tr",
      { title: isTree ? counted(visits, "visit") : null, "--series": colours?.get(move) ?? "" },
      html("th", { scope: "row" }, moveCell(move, `candidate ${move}`)),
      html("td", { class: "number" }, worth(value, league)),
      isTree ? html("td", { class: "line" }, then) : html("td", {}, share),
    );
  };
  const heads = ["Move", valueHead(league), isTree ? "Then" : "Probability"];
  return table(
    "candidates",
    heads,
    reply.candidates.slice(0, isTree ? CANDIDATES_SHOWN : MIXED_SHOWN).map(row),
  );
}

function members({ advice, league }, moveCell) {
  const { reply } = advice;
  const hasScores = reply.members.some(({ score }) => score !== null);
  const isJoint = reply.rule === "joint"; // Its score is a member's share for the move played.
  const row = ({ member, move, value, role, score }) => {
    // A level's move may be nobody's. A mixed strategy's is a draw from the chosen member's mix.
    const isChosen = member === reply.member && (league.hidden_information || move === reply.move);
    const scored = score !== null && (isJoint ? `${(100 * score).toFixed(1)}%` : signed(score));
    return html(
      "tr",
      { class: [isChosen && "chosen"] },
      html("th", { scope: "row" }, `${member} `, html("small", {}, role)),
      html(
        "td",
        {},
        moveCell(isChosen ? reply.move : move, `member ${member}`),
        isChosen && [" ", html("span", { class: "badge" }, "chosen")],
      ),
      html("td", { class: "number" }, hasScores ? scored : worth(value, league)),
    );
  };
  const scoreHead = isJoint ? `For ${labelIn(advice, reply.move)}` : `By ${reply.rule}`;
  return table(
    "members",
    ["Member", "Would play", hasScores ? scoreHead : valueHead(league)],
    reply.members.map(row),
  );
}
