// What the page says about the game and its record.

import { bb, owedBy, potIn } from "./holdem.js";
import { chips } from "./speech.js";

const GLYPHS = { 1: "!", 2: "?", 3: "!!", 4: "??", 5: "!?", 6: "?!", 7: "□", 10: "=", 13: "∞" };
Object.assign(GLYPHS, {
  14: "⩲",
  15: "⩱",
  16: "±",
  17: "∓",
  18: "+−",
  19: "−+",
  22: "⨀",
  146: "N",
});
export const MARK_SIGNS = { blunder: "??", mistake: "?", inaccuracy: "?!" };
const COMMAND = /\[%(\w+)\s*([^\]]*)\]/g; // Such as [%clk 0:03:00], within a PGN comment.

export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (count, noun) => `${chips(count)} ${noun}${count === 1 ? "" : "s"}`;

export function signed(value) {
  const digits = Math.abs(value).toFixed(Math.abs(value) < 100 ? 2 : 0);
  return Number(digits) === 0 ? digits : (value > 0 ? "+" : "−") + digits;
}

/** Where a game is only won or lost, the expected score, which nobody takes for material. */
export function worth(value, league) {
  if (league.big_blind) return `${signed(value / league.big_blind)} bb`;
  return league.max_payoff === 1 ? percent((value + 1) / 2) : signed(value);
}

export const amountOf = (count, league) => (league.big_blind ? bb(count, league) : chips(count));

/** What a decision of hold'em is about. */
export function spotWords(facts) {
  const { view, stack } = facts;
  const owed = owedBy(facts);
  const unmatched = Math.abs(view.stakes[0] - view.stakes[1]) - owed;
  const odds = percent(owed / (potIn(view) - unmatched + owed));
  const price = owed ? ` · ${bb(owed, view)} to call, at pot odds of ${odds}` : "";
  return `${Number(stack.toFixed(2))} bb deep · Pot ${bb(potIn(view), view)}${price}`;
}

export function nameOf({ game, league }, seat) {
  if (game.side !== null) return seat === game.side ? "You" : "The league";
  return league.players[seat];
}

export function status(session, board) {
  const { facts, game, record } = session;
  const { view } = facts;
  if (record.shown.isClaimed) return `A draw by ${view.claim}`;
  if (facts.finished) return outcome(session, board);
  const recorded = record.shown.ending?.Result && endingWords(record.shown.ending);
  if (recorded) return recorded;
  if (facts.player === "chance") return board.chance?.(facts) ?? "Chance moves";
  const note = [view.check && "in check", board.mover?.(facts)].filter(Boolean).join(", ");
  const suffix = note && `: ${note}`;
  if (game.side === null) return `${nameOf(session, facts.player)} to move${suffix}`;
  if (session.isPersonsTurn) return `Your move${suffix}`;
  return session.thinkingFor ? `The league is thinking${suffix}` : "The league has not moved";
}

function outcome(session, board) {
  const { facts, league } = session;
  const result = board.result?.(facts) ?? facts.result;
  const how = board.ending?.(facts) ?? "";
  if (result === null) return board.showdown?.(facts) ?? "The game is over";
  if (result === 0) return `A draw${how}`;
  const winner = nameOf(session, result > 0 ? 0 : 1);
  const stake = league.max_payoff === 1 ? "" : ` ${amountOf(Math.abs(result), league)}`;
  return `${winner} ${/^You$|s$/.test(winner) ? "win" : "wins"}${stake}${how}`;
}

/** A recorded game that the board has not ended. Sites call a resignation Normal. */
export function endingWords({ Result: result, Termination: cause = "" }) {
  const [, colour, margin] = result.match(/^([BW])\w*\s*\+\s*(.*)$/i) ?? [];
  const winner = { "1-0": "White", "0-1": "Black", W: "White", B: "Black" }[
    colour?.toUpperCase() ?? result
  ];
  if (!winner) return /^(1\/2-1\/2|0|draw|jigo)$/i.test(result) ? "The game was drawn" : null;
  const how = margin ?? cause;
  if (/^t$|^time|on time/i.test(how)) return `${winner} won on time`;
  if (/^f$|abandon|forfeit|infraction/i.test(how)) return `${winner} won by forfeit`;
  if (/^r$|resign|^normal$/i.test(how)) return `${winner} won by resignation`;
  return Number(how) ? `${winner} won by ${Number(how)}` : `${winner} won`;
}

export function idleWords(session) {
  const { facts, game } = session;
  if (session.thinkingFor && session.thinkingFor !== "belief") return "Thinking…";
  if (facts.shown_hands.length && !facts.shown) return "Pick your opponent's hand to see who won.";
  if (session.isOver && session.sitting) return "The hand is over.";
  if (session.isOver)
    return `The game is over. ${facts.dealt ? "Start" : "Step back, or start"} a new one.`;
  if (facts.player === "chance") return "Enter what was dealt or rolled, or draw it at random.";
  if (game.side === null && !session.canAdvise) {
    if (facts.player !== session.seat) return "It is your opponent's turn. Enter what they did.";
    return `Pick ${facts.view.has_secret_moves ? "where you stand" : "your hand"}, and the advice will follow.`;
  }
  return session.isPersonsTurn ? "Make a move, or ask for a hint." : "The league has not moved.";
}

export function about({ league, facts }) {
  const { komi } = facts.view;
  const game = komi === undefined ? league.game : `go · komi ${komi}`;
  const training = league.games ? `${counted(league.games, "game")} of self-play` : "untrained";
  return [game, counted(league.members, "member"), training].join(" · ");
}

export const playersIn = ({ White, Black }) =>
  [White, Black].filter((name) => name && name !== "?");

/** How a game is listed among the tab's earlier ones. */
export function summaryOf({ league, deal, record }, facts) {
  const moves = deal === null ? record.game : facts.history;
  const opening = moves.slice(0, 8).map(({ label }) => label);
  const line = facts.stack ? `${facts.stack} bb deep: ${opening.join(", ")}` : opening.join(" ");
  const title = playersIn(record.tags).join(" – ") || line || "A position";
  const length = moves[0]?.number ? Math.ceil(moves.length / 2) : moves.length; // As chess counts.
  return { league, title, length, isEmpty: record.isEmpty };
}

/** The file's glyphs. A review's mark shows only where the file has not judged the move. */
export function signsOf({ glyphs = [] }, mark) {
  const judged = glyphs.filter((glyph) => glyph <= 6).map((glyph) => GLYPHS[glyph]);
  const others = glyphs
    .filter((glyph) => glyph > 6)
    .map((glyph) => ` ${GLYPHS[glyph] ?? `$${glyph}`}`);
  return (judged.join("") || MARK_SIGNS[mark] || "") + others.join("");
}

export const proseIn = (comment = "") => comment.replace(COMMAND, "").replace(/ {2,}/g, " ").trim();
export const commandsIn = (comment = "") => (comment.match(COMMAND) ?? []).join(" ");

export function commandIn(comment = "", wanted) {
  return [...comment.matchAll(COMMAND)].find(([, name]) => name === wanted)?.[2].trim();
}

/** Each move's number in a line whose first has `number`, such as 12. or 12... */
export function numbersFrom(number, count) {
  const first = 2 * parseInt(number) + Number(number?.endsWith("..."));
  return Array.from({ length: count }, (_, at) => {
    if (!number || (at && (first + at) % 2)) return null;
    return at ? `${(first + at) / 2}.` : number;
  });
}
