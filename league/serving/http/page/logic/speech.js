// Moves as players say them, for each kind of board. Whatever the page writes, it also reads.
//
// label(move, facts)    a move that may be played now
// narrate(facts, ply)   a move of the history, without its player
// actor(facts, ply)     who made it, where the seat's name does not say
// split(text)           typed text as phrases, which are played one at a time
// parse(phrase, facts)  such a phrase as the service's move

export const chips = (amount) => amount.toLocaleString("en");
export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const isCard = (move) => /^[2-9TJQKA][shdc]$/.test(move);

const ACTOR =
  /\b(?:(?:small|big) blind|(?:first|second) player|mr\.? x|detectives?(?: \d)?|you|the league)\b:?/gi;
const SUITS = { "♠": "s", "♥": "h", "♦": "d", "♣": "c" };
const withoutActors = (text) =>
  text.replace(ACTOR, " ").replace(/([♠♥♦♣])\ufe0e?/g, (_, suit) => SUITS[suit]);

const plain = {
  label: (move) => move,
  narrate: (facts, ply) => facts.history[ply].label,
  split: (text) => [text],
  parse: (phrase) => phrase,
};

/** `said` is "check", or "call" with any amount. */
function checkOrCall(said, amount, owed) {
  const isCheck = /check/i.test(said);
  if (isCheck ? !owed : !amount || Number(amount.replaceAll(",", "")) === owed) return "c";
  throw new Error(owed ? `It is ${chips(owed)} to call.` : "There is nothing to call.");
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
      return checkOrCall(said, amount, Math.abs(stakes[0] - stakes[1]));
    return phrase.replace(/^(bet|raise|fold)s$/i, "$1");
  },
};

// Hold'em's moves name a total for the hand, and players speak of this street's amounts.
const ALL_IN = "all[ -]?in|shoves?|jams?";
const AMOUNT = String.raw`\d[\d,]*\d|\d`;
const PHRASE = new RegExp(
  String.raw`(?:(?:bets?|raises?(?: to)?|calls?|to)\s+(?:${AMOUNT})\b(?![shdc])|calls?)(?:\s*\(all in\))?|${ALL_IN}|[^\s,]+(?:,\d+)*`,
  "gi",
);
const owedBy = ({ view, player }) =>
  Math.min(Math.max(...view.stakes), view.stacks[player]) - view.stakes[player];
const totalOf = (move) => Number(move?.match(/^r(\d+)$/)?.[1] ?? 0);
const allIn = (isAllIn) => (isAllIn ? " (all in)" : "");
export const raiseVerb = ({ stakes, earlier }) =>
  Math.max(...stakes) === earlier ? "Bet" : "Raise to";

const holdem = {
  label(move, facts) {
    const { view, player } = facts;
    const total = totalOf(move);
    if (total)
      return `${raiseVerb(view)} ${chips(total - view.earlier)}${allIn(total >= view.stacks[player])}`;
    if (move !== "c") return move === "f" ? "Fold" : move;
    const owed = owedBy(facts);
    return owed
      ? `Call ${chips(owed)}${allIn(view.stakes[player] + owed >= view.stacks[player])}`
      : "Check";
  },
  narrate({ moves, history, view }, ply) {
    const total = totalOf(moves[moves[ply] === "c" ? ply - 1 : ply]);
    return history[ply].label + allIn(total >= view.stacks[history[ply].player]);
  },
  split(text) {
    const isSpoken = new RegExp(`bet|raise|call|check|fold|${ALL_IN}`, "i").test(text);
    return isSpoken ? withoutActors(text).match(PHRASE) : [withoutActors(text)];
  },
  parse(whole, facts) {
    const [{ view }, phrase] = [facts, whole.replace(/\s*\(all in\)$/i, "").trim()];
    if (![0, 1].includes(facts.player)) return phrase;
    const [, said, amount] = phrase.match(/^(check|call)s?\s*([\d,]*)$/i) ?? [];
    if (said) return checkOrCall(said, amount, owedBy(facts));
    if (new RegExp(`^(${ALL_IN})$`, "i").test(phrase))
      return view.raises ? `r${view.raises[1]}` : "c";
    const spoken = phrase.match(/^(?:(?:bets?|raises?(?: to)?|to)\s*)?([\d,]+)$/i);
    if (!spoken) return phrase.replace(/^folds$/i, "f");
    const total = Number(spoken[1].replaceAll(",", "")) + view.earlier;
    if (!view.raises) throw new Error("No bet or raise is possible now.");
    if (view.raises[0] <= total && total <= view.raises[1]) return `r${total}`;
    const [least, most] = view.raises.map((limit) => chips(limit - view.earlier));
    throw new Error(`${raiseVerb(view)} at least ${least} and at most ${most}.`);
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
