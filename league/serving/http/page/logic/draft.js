// A copy of the game that is being changed, with the service's facts about its position.

import { combosOf } from "./holdem.js";
import { labelOf, speechOf, stepAt } from "./speech.js";

export const MOST_HAND_BUTTONS = 24;

/** What the other player sees of a move. */
export const seenAs = (move, { secret_moves: secrets }) =>
  Object.hasOwn(secrets, move) ? secrets[move] : move;

export class Draft {
  notice = "";

  /** `facts` are about the position shown, and may be null until `look`. */
  constructor(api, game, facts = null) {
    Object.assign(this, { api, game, facts });
  }

  get record() {
    return this.game.record;
  }

  get isOver() {
    return this.facts.finished || Boolean(this.record.shown.isClaimed);
  }

  /** Ask about the position shown, as the person sees it. A hand that cannot be held there is
   * refused, or with `mayDropHand` put down with a notice. */
  async look({ count = false, mayDropHand = true } = {}) {
    const { game, record } = this;
    const { moves } = record.shown;
    if (game.deal !== null || game.seat === null)
      this.facts = await this.#describe(moves, { count });
    if (game.deal === null && (game.seat !== null || this.facts.is_hidden)) {
      game.seat ??= this.facts.player === 1 ? 1 : 0;
      await this.#lookFromSeat(mayDropHand);
    }
    const { facts } = this;
    if (facts.view.is_undealt && record.isEmpty) {
      record.position = (await this.#describe([drawOutcome(facts)])).current;
      return this.look();
    }
    game.league = facts.league;
    if (facts.finished) record.shown.isFinal = true;
    if (facts.dealt)
      record.shown.dealt = { hand: facts.dealt[game.side], plies: facts.moves.length };
    return facts;
  }

  /** Follow public moves from the position shown, given as a list or as text. */
  async follow(moves) {
    const earlier = this.record.shown.moves;
    const line = Array.isArray(moves) ? [...earlier, ...moves] : [...earlier, moves].join(" ");
    const facts = await this.#describe(line);
    for (let ply = earlier.length; ply < facts.moves.length; ply += 1) {
      this.record.play(stepAt(facts, ply));
    }
    this.facts = facts;
  }

  /** One move, or any text that the service reads as several. */
  async play(move) {
    const { facts, record } = this;
    try {
      if (facts.dealt) record.play({ move, player: facts.player });
      else if (Object.hasOwn(facts.next_hands, move) || Object.hasOwn(facts.secret_moves, move)) {
        await this.#playSecret(move);
      } else await this.follow(facts.legal_moves.includes(move) ? [move] : move);
      if (facts.is_hidden) await this.look({ mayDropHand: facts.view.has_secret_moves });
      else if (this.facts.finished) record.shown.isFinal = true;
    } catch (error) {
      // The person knows which move it is, and the service counts from the game's start.
      error.message = error.message.replace(/^move \d+, ('.*?'), is/, "$1 is");
      throw error;
    }
  }

  /** Typed text. `check` is called before each of its phrases. */
  async say(text, check = () => {}) {
    for (const phrase of speechOf(this.facts).split(text)) {
      check();
      await this.play(speechOf(this.facts).parse(phrase, this.facts));
    }
  }

  /** Moves that nobody chooses: chance's against the league, and any that is forced. */
  async playUnchosen() {
    while (!this.isOver) {
      const { facts, game } = this;
      const isChance = facts.player === "chance" && game.side !== null;
      const move = isChance ? drawOutcome(facts) : speechOf(facts).forced?.(facts);
      if (!move) return;
      await this.play(move);
      this.record.shown.isForced = true;
    }
  }

  /** A hand of cards is held for the whole game, and from either seat. Where moves are secret, each
   * seat has its own, which is kept with the last move that changed it. */
  get #holding() {
    const { hasSecretMoves, seat } = this.game;
    const changes = ({ player }) => hasSecretMoves && [seat, "chance"].includes(player);
    const node = this.record.shown.path.findLast(changes) ?? this.record.root;
    return [(node.hands ??= {}), hasSecretMoves ? seat : "own"];
  }

  get hand() {
    const [hands, key] = this.#holding;
    return hands[key] ?? null;
  }

  set hand(hand) {
    const [hands, key] = this.#holding;
    hands[key] = hand;
  }

  /** In hold'em a class such as AKs will do, and the first of its hands is held. */
  hold(hand) {
    const { moves, view } = this.facts;
    const [first] = view.kind === "holdem" ? combosOf(hand, moves) : [];
    this.hand = first ?? hand;
    if (first && view.earlier) this.notice = `You hold ${first}. The chart offers the other suits.`;
  }

  async #playSecret(move) {
    const { facts, game, record } = this;
    const hand = facts.next_hands[move];
    if (!hand && facts.hand && facts.player === game.seat) {
      throw new Error(`${labelOf(move, facts)} is not possible from ${facts.hand}.`);
    }
    const after = await this.#describe([...facts.moves, seenAs(move, facts)]);
    record.play({
      ...stepAt(after, facts.moves.length),
      ...(hand && { hands: { [game.seat]: hand } }),
    });
  }

  async #lookFromSeat(mayDropHand) {
    const { shown } = this.record;
    const ask = () =>
      this.#describe(shown.moves, {
        seat: this.game.seat,
        hand: this.hand,
        shown: shown.shownHand,
      });
    try {
      this.facts = await ask();
    } catch (error) {
      if (error.status !== 422 || !this.hand || !mayDropHand) throw error;
      if (shown.shownHand) delete shown.shownHand;
      else [this.notice, this.hand] = [`You cannot hold ${this.hand} here.`, null];
      return this.#lookFromSeat(mayDropHand);
    }
    const { hand, seat_hands: hands, view } = this.facts;
    if (hand) this.hand = hand; // By its standard name.
    if (hand || !hands.length || hands.length > (view.has_secret_moves ? 1 : MOST_HAND_BUTTONS))
      return;
    this.hand = hands.at(-1);
    this.facts = await ask();
    if (hands.length > 1) this.notice += ` You hold ${this.hand}, until you pick another.`;
  }

  async #describe(moves, more = {}) {
    const { league, deal, record, settings } = this.game;
    const start = { league, stack: settings.stack, position: record.position, deal };
    const request = { ...start, moves, details: true, ...more };
    const facts = await this.api.call("position", request);
    this.game.hasSecretMoves = facts.view.has_secret_moves;
    return facts;
  }
}

/** The service leaves out what the person's own hand rules out. */
export function drawOutcome({ legal_moves: moves, probabilities }) {
  let left = Math.random();
  return moves.find((_, at) => (left -= probabilities[at]) < 0) ?? moves.at(-1);
}
