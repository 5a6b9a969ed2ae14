// Moves as players say them, for each kind of board. Whatever the page writes, it also reads.
//
// label(move, facts)    a move that may be played now
// narrate(facts, ply)   a move of the history, without its player
// actor(facts, ply)     who made it, where the seat's name does not say
// split(text)           typed text as phrases, which are played one at a time
// parse(phrase, facts)  such a phrase as the service's move

import { bb, owedBy, raiseVerb, totalAt, wordsFor } from "./holdem.js";

export const chips = (amount) => amount.toLocaleString("en");
export const capital = (text) => text[0].toUpperCase() + text.slice(1);

const ACTOR =
  /\b(?:(?:small|big) blind|(?:first|second) player|mr\.? x|detectives?(?: \d)?|you|the league)\b:?/gi;
const SUITS = { "♠": "s", "♥": "h", "♦": "d", "♣": "c" };
const withoutActors = (text) =>
  text
    .replace(/\s+/g, " ")
    .replace(ACTOR, " ")
    .replace(/([♠♥♦♣])\ufe0e?/g, (_, suit) => SUITS[suit]);

const plain = {
  label: (move) => move,
  narrate: (facts, ply) => facts.history[ply].label,
  split: (text) => [text],
  parse: (phrase) => phrase,
};

/** `said` is "check", or "call" with any amount. */
function checkOrCall(said, amount, owed, inWords = chips) {
  if (/check/i.test(said) ? !owed : amount === null || amount === owed) return "c";
  throw new Error(owed ? `It is ${inWords(owed)} to call.` : "There is nothing to call.");
}

const poker = {
  label(move, { view }) {
    const isOpen = view.stakes[0] === view.stakes[1];
    return { f: "Fold", c: isOpen ? "Check" : "Call", r: isOpen ? "Bet" : "Raise" }[move] ?? move;
  },
  narrate({ moves }, ply) {
    const [call, raise] = moves[ply - 1] === "r" ? ["call", "raise"] : ["check", "bet"];
    return { f: "fold", c: call, r: raise }[moves[ply]] ?? moves[ply];
  },
  split: (text) => withoutActors(text).match(/(?:check|call)s?\s*\d*|[^\s,;]+/gi) ?? [],
  parse(phrase, { view: { stakes }, player }) {
    const [, said, amount] = phrase.match(/^(check|call)s?\s*(\d*)$/i) ?? [];
    if (said && [0, 1].includes(player))
      return checkOrCall(said, amount ? Number(amount) : null, Math.abs(stakes[0] - stakes[1]));
    return phrase.replace(/^(bet|raise|fold)s$/i, "$1");
  },
};

const ALL_IN = "all[ -]?in|shoves?|jams?";
const RAISE = "bets?|raises?(?: to)?|opens?(?: to)?|to";
const NUMBER = String.raw`\d+(?:[.,]\d+)*|\.\d+`;
const UNIT = String.raw`bbs?\b|chips?|%(?: (?:of (?:the )?)?pot)?`;
const AMOUNT = String.raw`(?:${NUMBER})(?:\s*(?:${UNIT})|(?![.,]?\w))`; // And not a card, as 2c is.
const ASIDE = /\((?:all in|\d+% pot)\)/gi;
const PHRASE = new RegExp(
  String.raw`(?:${RAISE}|calls?|(?:${ALL_IN})(?: for)?)\s+${AMOUNT}|${ALL_IN}|[^\s,]+(?:,\d+)*(?: ?(?:${UNIT}))?`,
  "gi",
);
const SIZED = new RegExp(
  String.raw`^(${RAISE}|checks?|calls?|(?:${ALL_IN})(?: for)?)?\s*(?:(${NUMBER})\s*(${UNIT})?)?$`,
  "i",
);

/** This street's chips. A comma parts thousands where three digits follow it, and else decimals. */
function chipsIn(number, unit, view) {
  const amount = Number(number.replace(/,(?=\d{3}\b)/g, "").replace(",", "."));
  if (unit.startsWith("%")) return totalAt(amount / 100, view) - view.earlier;
  return Math.round(amount * (/chip/i.test(unit) ? 1 : view.big_blind));
}

const holdem = {
  label: wordsFor,
  split(text) {
    const isSpoken = new RegExp(`bet|raise|open|call|check|fold|${ALL_IN}`, "i").test(text);
    const bare = withoutActors(text.replace(/(\d)\s*big\sblinds?\b(?!:)/gi, "$1 bb"));
    return isSpoken ? (bare.replace(ASIDE, " ").match(PHRASE) ?? []) : [bare];
  },
  parse(whole, facts) {
    const [{ view }, phrase] = [facts, whole.trim()];
    const [, verb = "", number, unit = ""] = phrase.match(SIZED) ?? [];
    if (![0, 1].includes(facts.player)) return phrase;
    const amount = number ? chipsIn(number, unit, view) : null;
    const inWords = (count) => bb(count, view);
    if (/^c/i.test(verb)) return checkOrCall(verb, amount, owedBy(facts), inWords);
    if (new RegExp(ALL_IN, "i").test(verb)) {
      if (!view.raises) return "c";
      const all = view.raises[1] - view.earlier;
      if (amount === null || amount === all) return `r${view.raises[1]}`;
      throw new Error(`All in is ${inWords(all)} here. Is the stack the right one?`);
    }
    if (!verb && !number) return phrase.replace(/^folds$/i, "f");
    if (!view.raises) throw new Error("No bet or raise is possible now.");
    const [least, most] = view.raises.map((limit) => limit - view.earlier);
    if (amount !== null && least <= amount && amount <= most) return `r${amount + view.earlier}`;
    const hint = amount > most && !unit ? ` For chips, write ${number} chips.` : "";
    throw new Error(
      `${raiseVerb(view)} at least ${inWords(least)} and at most ${inWords(most)}.${hint}`,
    );
  },
};

const dice = {
  label: (move) => (move === "liar" ? "Liar!" : move.replace("-", "×")),
  narrate: ({ moves }, ply) => dice.label(moves[ply]),
  split: (text) => [
    withoutActors(text)
      .replace(/\s*[×x]\s*/gi, "-")
      .replaceAll("!", ""),
  ],
};

export const destination = (move) => Number(move.split("-")[1]);

const yard = {
  label(move) {
    const [ticket, station] = move.split("-");
    if (station) return `${capital(ticket)} ${ticket === "start" ? "at" : "to"} ${station}`;
    return move === "double" ? "Double move" : capital(move);
  },
  narrate: ({ moves }, ply) => yard.label(moves[ply]),
  actor: ({ view }, ply) => (view.turns[ply] ? `Detective ${view.turns[ply]}` : "Mr X"),
  split(text) {
    const rides = withoutActors(text)
      .toLowerCase()
      .replace(/([a-z]+) (?:to|at) (\d+)/g, "$1-$2");
    return rides.replaceAll("double move", "double").match(/[^\s,;]+/g) ?? [];
  },
  /** A ticket or a station alone will do, if it leaves one ride. */
  parse(phrase, { legal_moves: legal }) {
    const rides = legal.filter((move) => move.split("-").includes(phrase));
    if (legal.includes(phrase) || !rides.length) return phrase;
    if (rides.length === 1) return rides[0];
    throw new Error(`Say which move it was: ${rides.slice(0, 6).map(yard.label).join(", ")}.`);
  },
  /** Mr X need not own up to a capture. */
  forced: ({ legal_moves: legal }) => (legal.join() === "caught" ? "caught" : null),
};

const go = { label: (move) => (move === "pass" ? "Pass" : move) };

const KINDS = { dice, go, holdem, poker, "scotland-yard": yard };
export const speechOf = (facts) => ({ ...plain, ...KINDS[facts.view.kind] });
export const labelOf = (move, facts) => speechOf(facts).label(move, facts);

/** What the record keeps of a move of the history. */
export function stepAt(facts, ply) {
  const [{ player, number }, speech] = [facts.history[ply], speechOf(facts)];
  const actor = player === "chance" ? undefined : speech.actor?.(facts, ply);
  return { move: facts.moves[ply], player, number, actor, label: speech.narrate(facts, ply) };
}
