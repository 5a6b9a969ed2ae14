// Hold'em in a player's terms. The service counts chips, and a raise names a total for the hand;
// players count big blinds, and speak of this street's amounts.

export const RANKS = "AKQJT98765432";
const SUITS = [..."shdc"];
export const DECK = SUITS.flatMap((suit) => [...RANKS].map((rank) => rank + suit));
const OPENS = [2, 2.5, 3, 4]; // In big blinds.
const USUAL_OPEN = 2.5;
const POT_SHARES = { "⅓ pot": 0.33, "½ pot": 0.5, "¾ pot": 0.75, Pot: 1, "1½ pot": 1.5 };

export const isCard = (move) => /^[2-9TJQKA][shdc]$/.test(move);
export const cardsOf = (hand) => hand?.match(/../g) ?? [];
export const totalOf = (move) => Number(move?.match(/^r(\d+)$/)?.[1] ?? 0);

/** With enough decimals to tell one chip from the next. */
export const bigBlinds = (chips, { big_blind: blind }) =>
  Number((chips / blind).toFixed(Math.max(2, String(blind - 1).length)));
export const bb = (chips, view) => `${bigBlinds(chips, view)} bb`;

const facedIn = ({ stakes }) => Math.max(...stakes);
export const potIn = ({ stakes }) => stakes[0] + stakes[1];
export const owedBy = ({ view, player }) =>
  Math.min(facedIn(view), view.stacks[player]) - view.stakes[player];
export const raiseVerb = (view) => (facedIn(view) === view.earlier ? "Bet" : "Raise to");

/** A half goes to the even number, as in the service, so that a size here is one that it searches. */
const rounded = (amount) => (amount % 1 === 0.5 ? 2 * Math.round(amount / 2) : Math.round(amount));

/** The total that raises by a share of the pot, once the mover has called. */
export const totalAt = (share, view) => facedIn(view) + rounded(share * 2 * facedIn(view));

/** A move that may be played now, in the words that the service has for a played one. */
export function wordsFor(move, facts) {
  const { view, player } = facts;
  const [total, faced, stack] = [totalOf(move), facedIn(view), view.stacks[player]];
  if (move === "f") return "Fold";
  if (move === "c") {
    const owed = owedBy(facts);
    return owed ? `Call ${bb(owed, view)}${faced >= stack ? " (all in)" : ""}` : "Check";
  }
  if (!total) return move;
  const amount = bb(total - view.earlier, view);
  if (total >= stack) return `All in for ${amount}`;
  if (faced > view.earlier) return `Raise to ${amount}`;
  return `Bet ${amount} (${rounded(100 * ((total - faced) / (2 * faced)))}% pot)`;
}

/** {shortcuts, usual}: each legal size by its name, and the one to begin with, as totals. */
export function raiseSizes(view) {
  const [least, most] = view.raises;
  const isOpen = !view.earlier && Math.min(...view.stakes) < view.big_blind;
  const opening = (size) => Math.round(size * view.big_blind);
  const sizes = isOpen
    ? OPENS.map((size) => [`${size} bb`, opening(size)])
    : Object.entries(POT_SHARES).map(([name, share]) => [name, totalAt(share, view)]);
  return {
    shortcuts: [...sizes.filter(([, total]) => least <= total && total < most), ["All in", most]],
    usual: isOpen ? Math.min(opening(USUAL_OPEN), most) : least,
  };
}

/** A hand's cell of the chart, such as AKs. */
export function classOf(hand) {
  const [high, low] = cardsOf(hand).sort((a, b) => RANKS.indexOf(a[0]) - RANKS.indexOf(b[0]));
  return high[0] + low[0] + (high[0] === low[0] ? "" : high[1] === low[1] ? "s" : "o");
}

/** The hands of a class such as AKs, AKo, AK or QQ that hold no card of `taken`. */
export function combosOf(name, taken) {
  const [, first, second, kind = ""] = name.match(/^([2-9TJQKA])([2-9TJQKA])([so])?$/i) ?? [];
  const free = (rank) =>
    DECK.filter((card) => card[0] === rank?.toUpperCase() && !taken.includes(card));
  const hands = free(first).flatMap((one) =>
    free(second)
      .filter((other) => one[0] !== other[0] || SUITS.indexOf(one[1]) < SUITS.indexOf(other[1]))
      .map((other) => one + other),
  );
  return hands.filter((hand) => classOf(hand).endsWith(kind.toLowerCase()));
}

export const isSameHand = (one, other) =>
  cardsOf(one).sort().join() === cardsOf(other).sort().join();
