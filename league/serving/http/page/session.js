// One game on the page, and what happens next in it. The service holds the rules.

import { call, stream } from "./api.js";
import { describe, drawOutcome, handAt, isCharted, seenAs } from "./facts.js";
import { freshState, writeLink } from "./link.js";
import { Node } from "./tree.js";

const newDeal = () => Math.floor(Math.random() * 1e9);

export class Session {
  state = null; // The settings, and where the game began.
  root = null;
  node = null; // The position shown.
  hands = {}; // The person's private state, by the moves from which on it holds.
  facts = null; // The service's description of the position.
  advice = null; // {reply, facts, purpose}: of this position, or of the league's last move.
  thinkingFor = null; // The purpose of the search under way: move, advice, chart or belief.
  isReviewing = false;
  notice = "";
  discarded = null; // The game that a new one replaced.
  #token = crypto.getRandomValues(new Uint32Array(3)).join("-");
  #search = new AbortController();
  #review = new AbortController();
  #isTakenBack = false; // Whether the next move replaces the rest of the game.
  #pending = Promise.resolve();

  constructor(leagues, onChange, onError) {
    Object.assign(this, { leagues, onChange, onError });
  }

  get league() {
    return this.leagues.find((league) => league.name === this.state.league);
  }

  get isOver() {
    return this.facts.finished || Boolean(this.node.isClaimed);
  }

  get isPersonsTurn() {
    const { side } = this.state;
    return !this.isOver && (side === null || side === this.facts.player);
  }

  /** Whose cards the person holds, or null where nothing is hidden. */
  get seat() {
    return this.state.side ?? this.state.seat;
  }

  get hand() {
    return this.facts.dealt?.[this.seat] ?? this.facts.hand;
  }

  /** A kept tree makes advice depend on the way here, so by default a link's has none. */
  get keepsTree() {
    return this.state.keep ?? this.state.side !== null;
  }

  open({ state, moves, game, hands, tree }) {
    this.#search.abort();
    return this.#inTurn(async () => {
      const root = tree ? Node.unflatten(tree) : new Node();
      if (game && !tree && state.deal === null) {
        const main = await describe(state, game);
        root.grow(main.moves, main.history);
      }
      await this.#enter(moves, { state, root, hands, mayDropHand: true, isBrowsing: Boolean(game) });
    });
  }

  change(settings) {
    return this.#inTurn(async () => {
      await this.#reenter({ state: { ...this.state, ...settings }, isBrowsing: true });
      if (this.root.end.review && ("depth" in settings || settings.rule)) this.review();
    });
  }

  /** With `ifLegal`, a stray click does nothing; a typed move gets the service's reason. */
  play(move, { ifLegal = false } = {}) {
    return this.#inTurn(() => {
      const { facts } = this;
      if (ifLegal && !(this.isPersonsTurn && facts.legal_moves.includes(move))) return null;
      if (this.node.isClaimed) throw new Error("The draw has been claimed.");
      if (!this.isPersonsTurn && !facts.finished) throw new Error("It is the league's turn.");
      return this.#after(move).catch((error) => {
        error.message = error.message.replace(/^move \d+, ('.*?'), is/, "$1 is");
        throw error;
      });
    });
  }

  /** `find` is given the node shown when its turn comes, so that quick steps add up. */
  go(find) {
    return this.#inTurn(() => {
      const node = this.facts.dealt ? null : find(this.node);
      return node && node !== this.node && this.#enter(node.moves, { isBrowsing: true });
    });
  }

  /** Against the league, back to the person's last turn. The moves after it stay in the list, and
   * the next move takes their place in the game, unless that game was pasted. */
  undo() {
    return this.#inTurn(async () => {
      const { state } = this;
      let moves = this.node.moves;
      if (this.node.isClaimed) this.node.isClaimed = false;
      else {
        do moves = moves.slice(0, -1);
        while (
          moves.length &&
          state.side !== null &&
          (await describe(state, moves)).player !== state.side
        );
      }
      await this.#enter(moves, { isTakeback: true });
    });
  }

  promote() {
    return this.#inTurn(() => {
      this.node.promote();
      return this.#reenter({ isBrowsing: true });
    });
  }

  claimDraw() {
    return this.#inTurn(() => {
      this.node.isClaimed = true;
      return this.#reenter();
    });
  }

  count() {
    return this.#inTurn(() => this.#reenter({ count: true, isBrowsing: true }));
  }

  restart(league = null) {
    return this.#inTurn(() => this.#begin(league ? freshState(league) : this.#anew()));
  }

  restore() {
    return this.#inTurn(() => this.#restore());
  }

  #restore() {
    const { node, ...game } = this.discarded;
    return this.#begin(game.state, node.moves, { ...game, isBrowsing: true });
  }

  /** A hidden game is analysed from the seat that played it, and goes on when that seat is taken
   * again. Any other needs a new deal. */
  takeSide(side) {
    return this.#inTurn(() => {
      const { state, facts, hand, seat, root, node, discarded } = this;
      if (side !== null && this.league.hidden_information) {
        const isPaused = discarded?.isPaused && discarded.state.side === side;
        return isPaused ? this.#restore() : this.#begin(this.#anew(side));
      }
      if (!facts.dealt) return this.#reenter({ state: { ...state, side } });
      return this.#enter(facts.moves, {
        state: { ...state, side, seat, deal: null },
        root: new Node(),
        hands: facts.view?.has_secret_moves ? this.hands : { "": hand },
        discarded: { state, root, node, hands: this.hands, isPaused: !facts.finished },
      });
    });
  }

  takeSeat(seat) {
    return this.#inTurn(() => {
      const hands = this.facts.view?.has_secret_moves ? {} : this.hands;
      return this.#reenter({ state: { ...this.state, seat }, hands, mayDropHand: true });
    });
  }

  hold(hand) {
    return this.#inTurn(() => {
      const since = this.facts.view?.has_secret_moves ? this.node.moves.join(" ") : "";
      return this.#reenter({ hands: { ...this.hands, [since]: hand } });
    });
  }

  load(text) {
    return this.#inTurn(async () => {
      const request = { league: this.state.league, text };
      const { position, moves, record, warnings } = await call("v1/position", request);
      const state = { ...this.#anew(null), position, seat: this.seat };
      const hands = this.hand && !this.facts.view?.has_secret_moves ? { "": this.hand } : {};
      const root = Object.assign(new Node(), { record, text, pasted: moves });
      await this.#begin(state, moves, { root, hands, notice: warnings.join(" ") });
      if (moves.length > 1 && !this.league.hidden_information) this.review();
    });
  }

  /** All that chance does before a player is to move, such as the whole flop. */
  rollChance() {
    return this.#inTurn(async () => {
      while (this.facts.player === "chance") await this.#after(drawOutcome(this.facts));
    });
  }

  /** The budgets for each move that a review of this game may ask for, beside the service's own. */
  get depths() {
    const { default_simulations: usual, max_simulations: most } = this.league;
    const each = Math.min(most, this.league.max_analysis_simulations / this.root.end.path.length);
    return [usual, 4 * usual].filter((budget) => budget <= each);
  }

  /** The game and its side lines. A pasted text is sent as it was, unless the game has left it. */
  get #record() {
    const { root, state } = this;
    const { moves } = root.end;
    const lines = root.sideEnds.map((end) => end.moves);
    const isPasted = root.pasted?.length && root.pasted.every((move, ply) => move === moves[ply]);
    if (isPasted) return { text: root.text, lines: [moves, ...lines] };
    return { position: state.position, moves, lines };
  }

  /** The annotated record of the game as it stands now; null if that cannot be had. */
  async annotated() {
    const isCurrent = () => this.root.reviewed === JSON.stringify(this.#record);
    if (!isCurrent()) await this.review();
    return isCurrent() ? this.root.annotated : null;
  }

  async review() {
    const { state, root } = this;
    const [nodes, record] = [root.end.path, this.#record];
    const simulations = this.depths.includes(state.depth) ? state.depth : null;
    const request = { league: state.league, simulations, rule: state.rule, ...record };
    this.#review.abort();
    const { signal } = (this.#review = new AbortController());
    this.isReviewing = true;
    this.onChange();
    try {
      const analysis = await call("v1/analysis", request, signal);
      for (const move of analysis.moves) nodes[move.ply - 1].review = move;
      Object.assign(root, { annotated: analysis.annotated, reviewed: JSON.stringify(record) });
      this.#writeLink();
    } catch (error) {
      if (!signal.aborted) this.onError(error);
    }
    if (!signal.aborted) this.isReviewing = false;
    this.onChange();
  }

  /** Ask about this position. Moving on ends the search, in the service too. */
  async think(purpose = this.isPersonsTurn ? "advice" : "move") {
    const { facts } = this;
    this.#search.abort();
    const { signal } = (this.#search = new AbortController());
    const show = (reply) => {
      if (signal.aborted || (purpose === "move" && facts.dealt)) return;
      this.advice = { reply, facts, purpose };
      this.onChange();
    };
    this.thinkingFor = purpose;
    this.onChange();
    const request = this.#question(purpose);
    const answer = await stream("v1/advice/stream", request, signal, show).catch((error) => error);
    await this.#inTurn(async () => {
      if (signal.aborted) return;
      this.thinkingFor = null;
      if (answer instanceof Error) throw answer;
      if (purpose === "move") await this.#after(answer.move, { reply: answer, facts, purpose });
      else show(answer);
    });
  }

  #question(purpose) {
    const { state, facts } = this;
    const isOwn = facts.player === this.seat;
    return {
      league: state.league,
      position: facts.position,
      moves: facts.moves,
      hand: facts.dealt?.[facts.player] ?? (isOwn ? facts.hand : null) ?? facts.hands.at(-1),
      simulations: state.simulations,
      rule: state.rule,
      level: purpose === "move" ? state.level : null,
      // A hidden game's earlier searches give the same answer whether or not they are kept.
      session: this.keepsTree || this.league.hidden_information ? this.#token : null,
      strategy: purpose !== "move" && isCharted(facts),
    };
  }

  /** Changes apply one after another, however quickly they are asked for. False if it failed. */
  #inTurn(change) {
    this.#pending = this.#pending.then(change).then(
      () => true,
      (error) => {
        if (this.#search.signal.aborted) this.thinkingFor = null;
        if (this.facts) this.onChange();
        this.onError(error);
        return false;
      },
    );
    return this.#pending;
  }

  #after(move, advice = null) {
    const { facts, node } = this;
    const options = { advice, replacesGame: this.#isTakenBack };
    if (facts.dealt) return this.#enter([...node.moves, move], options);
    if (Object.hasOwn(facts.next_hands, move)) {
      const moves = [...node.moves, seenAs(move, facts)];
      const hands = { ...this.hands, [moves.join(" ")]: facts.next_hands[move] };
      return this.#enter(moves, { ...options, hands });
    }
    const isVague = Object.values(facts.secret_moves).includes(move.toLowerCase());
    if (isVague && facts.hand && facts.player === this.seat && !facts.legal_moves.includes(move)) {
      throw new Error(`Say which move it was, such as ${facts.legal_moves[0]}. Only you will see it.`);
    }
    // As text, so that several moves or a whole flop can be typed at once.
    const isKnown = facts.legal_moves.includes(move);
    const moves = [...node.moves, seenAs(move, facts)];
    return this.#enter(isKnown ? moves : moves.join(" "), options);
  }

  #anew(side = this.state.side) {
    const isDealt = side !== null && this.league.hidden_information;
    const deal = isDealt ? newDeal() : null;
    return { ...this.state, position: null, side, deal };
  }

  async #begin(state, moves = [], options = {}) {
    const { root, node, hands } = this;
    const discarded = root.children.length ? { state: this.state, root, node, hands } : null;
    const fresh = { state, root: new Node(), hands: {}, mayDropHand: true };
    await this.#enter(moves, { ...fresh, ...options, discarded, isNewEntry: Boolean(discarded) });
  }

  #reenter(options) {
    return this.#enter(this.node.moves, options);
  }

  /** Nothing changes unless the service takes the position. */
  async #enter(moves, options = {}) {
    const { root = this.root, advice = null } = options;
    let { state = this.state, hands = this.hands } = options;
    const found = await handAt(state, moves, hands, options);
    const { facts } = found;
    if (facts.player === "chance" && !facts.moves.length && facts.view?.is_undealt) {
      const { current } = await describe(state, [drawOutcome(facts)]);
      return this.#enter([], { ...options, state: { ...state, position: current } });
    }
    if (facts.is_hidden && state.side !== null && !facts.dealt) {
      const analysing = { ...state, side: null, seat: state.side };
      const other = facts.moves.length ? analysing : { ...state, deal: newDeal() };
      return this.#enter(moves, { ...options, state: other });
    }
    ({ hands } = found);
    if (facts.dealt && facts.view?.has_secret_moves) {
      hands = { ...hands, [facts.moves.join(" ")]: facts.dealt[state.side] };
    }
    state = { ...state, league: facts.league, seat: found.seat };
    const own = typeof moves === "string" ? moves.split(" ").filter(Boolean) : moves;
    const node = root.grow(facts.dealt ? own : facts.moves, facts.history);
    const isPasted = node.path.length < root.pasted?.length;
    if (options.replacesGame || facts.dealt) node.promote();
    if (node !== this.node) this.#isTakenBack = Boolean(options.isTakeback) && !node.fork && !isPasted;
    this.#search.abort();
    if (root !== this.root) {
      this.#review.abort();
      this.isReviewing = false;
      this.discarded = options.discarded ?? null;
    }
    const notice = options.notice || found.notice;
    Object.assign(this, { state, root, node, hands, facts, advice, notice, thinkingFor: null });
    this.#writeLink(options.isNewEntry);
    this.onChange();
    if (facts.player === "chance" && state.side !== null && !options.isBrowsing) {
      return this.#after(drawOutcome(facts), advice);
    }
    const purpose = this.#purpose(options.isBrowsing);
    return purpose && void this.think(purpose);
  }

  /** What to ask unbidden. */
  #purpose(isBrowsing) {
    const { state, facts, node } = this;
    if (this.isOver || facts.player === "chance") return null;
    if (!this.isPersonsTurn) return isBrowsing && node.children.length ? null : "move";
    if (state.side !== null) return facts.view?.shows_belief_to === state.side ? "belief" : null;
    const canAdvise = facts.player === this.seat && (facts.hand || facts.hands.length < 2);
    if (canAdvise || !this.league.hidden_information) return "advice";
    return isCharted(facts) ? "chart" : null;
  }

  #writeLink(isNewEntry) {
    const { state, facts, root, node, hands } = this;
    const game = facts.dealt || root.end === node ? null : root.end.moves.join(" ");
    const hand = facts.view?.has_secret_moves ? null : facts.hand;
    const secret = facts.dealt ? { side: null, deal: null, seat: state.side } : {};
    const shown = { ...state, ...secret, moves: facts.moves.join(" "), game, hand };
    writeLink(shown, { state, moves: node.moves, game, hands, tree: root.flatten() }, isNewEntry);
  }
}
