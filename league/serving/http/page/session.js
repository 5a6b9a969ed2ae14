// One game on the page, and what happens next in it. The service holds the rules and no state.

import { call } from "./api.js";
import { freshState, writeLink } from "./link.js";

const MOST_CHARTED_HANDS = 300;
const MOST_MOVES_OF_ALL_HANDS = 60; // Past this, as on a city's map, only one hand's are shown.

export class Session {
  state = null; // What the link holds.
  facts = null; // The service's description of that position.
  advice = null; // {reply, facts}: of this position, or of the league's last move.
  isThinking = false;
  #handOfSeat = [null, null];
  #pending = Promise.resolve();

  constructor(leagues, onChange, onError) {
    Object.assign(this, { leagues, onChange, onError });
  }

  get league() {
    return this.leagues.find((league) => league.name === this.state.league);
  }

  get isPersonsTurn() {
    const { side } = this.state;
    return !this.facts.finished && (side === null || side === this.facts.player);
  }

  /** Each seat's hand, where the person may see it. */
  get hands() {
    const { facts, state } = this;
    return [0, 1].map((seat) => {
      if (facts.dealt) return seat === state.side || facts.finished ? facts.dealt[seat] : null;
      return seat === facts.player ? state.hand : null;
    });
  }

  open(state) {
    return this.#inTurn(() => this.#enter(state));
  }

  change(settings) {
    return this.#inTurn(() => this.#enter({ ...this.state, ...settings }));
  }

  /** With `ifLegal`, a stray click does nothing; a typed move gets the service's reason. */
  play(move, { ifLegal = false } = {}) {
    return this.#inTurn(() => {
      if (ifLegal && !(this.isPersonsTurn && this.facts.legal_moves.includes(move))) return null;
      if (!this.isPersonsTurn && !this.facts.finished) throw new Error("It is the league's turn.");
      return this.#enter(this.#after(move));
    });
  }

  /** Against the league, back to the person's last turn. */
  undo() {
    return this.#inTurn(async () => {
      let state = this.state;
      do state = { ...state, moves: state.moves.slice(0, -1), hand: null };
      while (
        state.moves.length &&
        state.side !== null &&
        (await describe(state)).player !== state.side
      );
      await this.#enter(state);
    });
  }

  restart() {
    return this.#inTurn(() => this.#enter(this.#newGame(this.state.side)));
  }

  /** A hidden game needs a new deal to be played, since the person has seen both hands. */
  takeSide(side) {
    return this.#inTurn(() => {
      const { state, facts } = this;
      if (side !== null && this.league.hidden_information) return this.#enter(this.#newGame(side));
      this.#handOfSeat = facts.dealt ?? this.#handOfSeat;
      return this.#enter({ ...state, side, deal: null, moves: facts.moves });
    });
  }

  load(text) {
    return this.#inTurn(async () => {
      const { position, moves } = await call("v1/position", { league: this.state.league, text });
      await this.#enter({ ...this.#newGame(null), position, moves });
    });
  }

  rollChance() {
    return this.play(drawOutcome(this.facts), { ifLegal: true });
  }

  /** Ask about this position. An answer that comes after the game has moved on is dropped. */
  async think() {
    const { state, facts } = this;
    const isLeaguesTurn = !this.isPersonsTurn;
    const request = {
      league: state.league,
      position: facts.position,
      moves: facts.moves,
      hand: facts.dealt?.[facts.player] ?? state.hand,
      simulations: state.simulations,
      rule: state.rule,
      strategy: !isLeaguesTurn && isCharted(facts),
    };
    this.isThinking = true;
    this.onChange();
    const reply = await call("v1/advice", request).catch((error) => {
      if (this.facts === facts) this.onError(error);
    });
    await this.#inTurn(async () => {
      if (this.facts !== facts) return;
      this.isThinking = false;
      this.advice = reply ? { reply, facts } : null;
      if (reply && isLeaguesTurn) await this.#enter(this.#after(reply.move), this.advice);
      else this.onChange();
    });
  }

  /** Changes apply one after another, however quickly they are asked for. False if it failed. */
  #inTurn(change) {
    this.#pending = this.#pending.then(change).then(
      () => true,
      (error) => {
        this.onError(error);
        return false;
      },
    );
    return this.#pending;
  }

  #after(move) {
    const { state, facts } = this;
    const recorded = facts.dealt ? move : seenAs(move, facts);
    return { ...state, moves: [...state.moves, recorded], hand: null };
  }

  #newGame(side) {
    const { league, simulations, rule } = this.state;
    const isDealt = side !== null && this.league.hidden_information;
    const deal = isDealt ? Math.floor(Math.random() * 1e9) : null;
    return { ...freshState(league), simulations, rule, side, deal };
  }

  async #enter(state, advice = null) {
    let facts = await describe(state);
    const own =
      typeof state.moves === "string" ? state.moves.split(" ").filter(Boolean) : state.moves;
    const wishes = facts.dealt
      ? []
      : [state.hand, this.#handOfSeat[facts.player], facts.hands.at(-1)];
    const hand = wishes.find((wish) => facts.hands.includes(wish)) ?? null;
    if (hand) this.#handOfSeat[facts.player] = hand;
    if (hand && isSprawling(facts)) {
      facts = { ...(await describe(state, hand)), isOneHands: true };
    }
    this.state = { ...state, league: facts.league, moves: facts.dealt ? own : facts.moves, hand };
    Object.assign(this, { facts, advice, isThinking: false });
    writeLink(this.state);
    this.onChange();
    if (facts.player === "chance") {
      if (state.side !== null) await this.#enter(this.#after(drawOutcome(facts)), advice);
    } else if (!facts.finished && state.side !== facts.player) {
      this.think();
    }
  }
}

/** What the other player sees of a move. */
export function seenAs(move, { secret_moves: secrets }) {
  return Object.hasOwn(secrets, move) ? secrets[move] : move;
}

function describe({ league, position, moves, deal }, hand = null) {
  return call("v1/position", { league, position, moves, deal, hand });
}

function isSprawling({ view, legal_moves: moves, secret_moves: secrets }) {
  return !view && moves.length + Object.keys(secrets).length > MOST_MOVES_OF_ALL_HANDS;
}

function isCharted(facts) {
  const { length } = facts.hands;
  return length > 1 && length <= MOST_CHARTED_HANDS && !facts.isOneHands && !isSprawling(facts);
}

function drawOutcome({ legal_moves: moves, probabilities }) {
  let left = Math.random();
  return moves.find((_, at) => (left -= probabilities[at]) < 0) ?? moves.at(-1);
}
