// A sitting: the hands of poker that the person has finished against a league in this tab, and what
// the league makes of them.

const VERSION = 1;
const MOST_HANDS = 1000; // All that the service reads.

export const hasCounters = (league) => Object.keys(league.counters).length > 0;
export const kindCounteredBy = ({ counters }, member) =>
  Object.keys(counters).find((kind) => counters[kind] === member);

export class Sitting {
  constructor(storage, league) {
    Object.assign(this, { storage, key: `sitting ${league}` });
  }

  /** {id, won, seen} of each, oldest first. `seen` is the hand as the league saw it. */
  get hands() {
    const { version, hands } = JSON.parse(this.storage.getItem(this.key)) ?? {};
    return version === VERSION ? hands : [];
  }

  /** A hand that is taken back and finished again counts once, as it ended last. */
  add({ id, side }, { moves, dealt, result, stack }) {
    const seen = {
      seat: 1 - side,
      hand: dealt[1 - side],
      moves: moves.join(" "),
      shown: moves.at(-1) === "f" ? undefined : dealt[side],
      stack: stack ?? undefined,
    };
    const others = this.hands.filter((hand) => hand.id !== id);
    const hands = [...others, { id, won: side ? -result : result, seen }].slice(-MOST_HANDS);
    try {
      this.storage.setItem(this.key, JSON.stringify({ version: VERSION, hands }));
    } catch {
      // There is no room, and the league goes by the hands before.
    }
  }

  clear() {
    this.storage.removeItem(this.key);
  }
}

/** One member plays a whole hand, so the choice stands once the league has moved. */
export const mayChooseMember = ({ side, record }) =>
  !record.shown.path.some(({ player }) => player === 1 - side);

/** {member, reason}: who plays this hand for the league. The question is about the game's start and
 * names none of the dealt cards, so its answer may be shown. */
export async function readOpponent(api, game, league, sitting) {
  const earlier = sitting.hands.filter(({ id }) => id !== game.id).map(({ seen }) => seen);
  if (!earlier.length) return { member: null, reason: "It has seen no finished hand yet." };
  const start = { league: league.name, stack: game.settings.stack };
  try {
    const hand = (await api.call("position", start)).hands.at(-1);
    const { member, reason } = await api.call("advice", {
      ...start,
      hand,
      earlier,
      simulations: 1,
    });
    return { member: kindCounteredBy(league, member) ? member : null, reason };
  } catch (error) {
    return { member: null, reason: `It could not read the earlier hands: ${error.message}` };
  }
}
