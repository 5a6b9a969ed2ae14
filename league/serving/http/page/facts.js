// Asking the service about a position, and reading its answer.

import { call } from "./api.js";

const MOST_CHARTED_HANDS = 300;
const MOST_CHARTED_MOVES = 60;
export const MOST_HAND_BUTTONS = 24;

export function describe({ league, position, deal }, moves, more = {}) {
  return call("v1/position", { league, position, deal, moves, details: true, ...more });
}

/** The position as the person's seat sees it. A hand is never changed without a notice. */
export async function handAt(state, moves, hands, { mayDropHand = false, count = false }) {
  let { seat } = state;
  if (state.deal !== null) return { facts: await describe(state, moves), seat, hands, notice: "" };
  const bare = seat === null || typeof moves === "string" ? await describe(state, moves, { count }) : null;
  if (bare && !bare.is_hidden) return { facts: bare, seat: null, hands, notice: "" };
  seat ??= bare.player === 1 ? 1 : 0;
  const hand = lastHand(hands, bare?.moves ?? moves);
  let [facts, notice] = [null, ""];
  try {
    facts = await describe(state, moves, { seat, hand, count });
  } catch (error) {
    if (error.status !== 422 || !hand) throw error;
    facts = await describe(state, moves, { seat });
    if (!mayDropHand && !facts.view?.has_secret_moves) throw error;
    [hands, notice] = [{}, `You cannot hold ${hand} here.`];
  }
  const { length } = facts.seat_hands;
  const hasSecretMoves = facts.view?.has_secret_moves;
  if (!facts.hand && length && (hasSecretMoves || length <= MOST_HAND_BUTTONS)) {
    const dealt = facts.seat_hands.at(-1);
    hands = { ...hands, [hasSecretMoves ? facts.moves.join(" ") : ""]: dealt };
    facts = await describe(state, moves, { seat, hand: dealt });
    if (length > 1) notice = `${notice} You hold ${dealt}, until you pick another.`.trim();
  }
  return { facts, seat, hands, notice };
}

function lastHand(hands, moves) {
  for (let count = moves.length; count >= 0; count -= 1) {
    const key = moves.slice(0, count).join(" ");
    if (Object.hasOwn(hands, key)) return hands[key];
  }
  return null;
}

/** What the other player sees of a move. */
export function seenAs(move, { secret_moves: secrets }) {
  return Object.hasOwn(secrets, move) ? secrets[move] : move;
}

export function isCharted({ hands, legal_moves: moves, secret_moves: secrets }) {
  const isNarrow = moves.length + Object.keys(secrets).length <= MOST_CHARTED_MOVES;
  return hands.length > 1 && hands.length <= MOST_CHARTED_HANDS && isNarrow;
}

/** The service leaves out what the person's own hand rules out. */
export function drawOutcome({ legal_moves: moves, probabilities }) {
  let left = Math.random();
  return moves.find((_, at) => (left -= probabilities[at]) < 0) ?? moves.at(-1);
}
