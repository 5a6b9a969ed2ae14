// A game on the page: its record, the league, and who plays whom. Changes are made to a copy,
// which replaces it only once the service has taken the position.

import { Record } from "./record.js";

export const SETTINGS = {
  simulations: null,
  depth: null,
  rule: null,
  level: null,
  keep: null,
  stack: null, // In big blinds. It never changes within a game.
  against: null, // The kind of opponent that advice counters.
  adapt: null, // Whether the league counters the person.
};
export const randomName = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

export function newGame(fields) {
  return {
    id: randomName(),
    league: null,
    side: null, // The person's seat against the league; null while analysing.
    seat: null, // While analysing a hidden game, whose cards the person holds.
    deal: null, // The seed of a hidden game against the league. Its record has no chance moves.
    paused: null, // {id, side}: the dealt game that this one analyses.
    due: null, // The node at which the league was asked to move, and has not yet.
    reading: null, // {member, reason}: whom the league chose for this hand, if it adapts.
    wantsReview: false,
    isFlipped: false,
    settings: SETTINGS,
    record: new Record(),
    ...fields,
  };
}

export const packed = (game) => JSON.stringify(game);

export function unpacked(text) {
  const game = JSON.parse(text);
  return { ...game, record: Record.fromJSON(game.record) };
}
