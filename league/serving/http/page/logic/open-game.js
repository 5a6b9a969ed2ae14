// The open game: what it is now, how a change is made to it, and the league's work on it.

import { Draft } from "./draft.js";
import { packed, randomName, unpacked } from "./game.js";
import { linkTo } from "./link.js";
import { adviceRequest, reviewRequest, unbidden } from "./questions.js";
import { hasCounters, mayChooseMember, readOpponent, Sitting } from "./sitting.js";
import { summaryOf } from "./words.js";

const NO_ROOM = "This browser cannot store the game, so a reload keeps only its moves. Save it.";

export class OpenGame {
  game = null;
  facts = null; // The service's description of the position shown.
  advice = null; // {reply, facts, purpose}: of this position, or of the league's last move.
  thinkingFor = null; // The purpose of the search under way: move, advice, chart, range or belief.
  notice = "";
  replaced = null; // What "Restore" brings back: a game, or this one before a line was deleted.
  #token = randomName();
  #search = new AbortController();
  #review = null; // {id, stop} of the review under way.
  #pending = Promise.resolve();
  #waiting = 0;

  /** `tab` keeps the games, and `api` reaches the service. */
  constructor({ api, tab, leagues, onBusy, onChange, onError }) {
    Object.assign(this, { api, tab, leagues, onBusy, onChange, onError });
  }

  get record() {
    return this.game.record;
  }

  get league() {
    return this.leagueNamed(this.game.league);
  }

  get link() {
    return linkTo(this.game, this.facts);
  }

  get isBusy() {
    return Boolean(this.#waiting || this.thinkingFor || this.#review);
  }

  get isReviewing() {
    return Boolean(this.#review);
  }

  get isOver() {
    return this.facts.finished || Boolean(this.record.shown.isClaimed);
  }

  get isPersonsTurn() {
    const { side } = this.game;
    return !this.isOver && (side === null || side === this.facts.player);
  }

  /** Whose cards the person holds, or null where nothing is hidden. */
  get seat() {
    return this.game.side ?? this.game.seat;
  }

  get hand() {
    return this.facts.dealt?.[this.seat] ?? this.facts.hand;
  }

  /** Whether the person knows all that the mover does. */
  get canAdvise() {
    const { facts } = this;
    return !facts.is_hidden || (facts.player === this.seat && Boolean(this.hand));
  }

  /** Of a game of poker against the league; else null. */
  get sitting() {
    return this.#sittingOf(this.game);
  }

  /** A kept tree makes advice depend on the way here, so by default a link's has none. */
  get keepsTree() {
    return this.game.settings.keep ?? this.game.side !== null;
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
    const asked = this.api.stream(
      "advice/stream",
      adviceRequest(this, purpose, this.#token),
      signal,
      show,
    );
    const reply = await asked.catch((error) => error);
    await this.inTurn(() => {
      if (signal.aborted) return null;
      this.thinkingFor = null;
      if (reply instanceof Error) throw reply;
      if (purpose !== "move") return show(reply);
      return this.move((draft) => draft.play(reply.move), { advice: { reply, facts, purpose } });
    });
  }

  stopThinking() {
    this.#search.abort();
  }

  askReview(game) {
    this.#review?.stop.abort();
    [this.#review, game.wantsReview] = [null, true];
  }

  async #runReview() {
    const { game, record } = this;
    const request = reviewRequest(this);
    const ids = record.game.map(({ id }) => id);
    const { stop } = (this.#review = { id: game.id, stop: new AbortController() });
    const reply = await this.api.call("analysis", request, stop.signal).catch((error) => error);
    await this.inTurn(() => {
      if (stop.signal.aborted) return;
      this.#review = null;
      this.keep((reviewed) => {
        reviewed.wantsReview = false;
        reviewed.record.takeReview(ids, reply.moves ?? []);
      });
      if (reply instanceof Error) throw reply;
    });
  }

  /** Changes apply one after another, however quickly they are asked for. False if it failed. */
  inTurn(change) {
    this.#waiting += 1;
    this.onBusy();
    const finish = (error) => {
      this.#waiting -= 1;
      if (this.#search.signal.aborted) this.thinkingFor = null;
      if (this.facts) this.onChange();
      if (error) this.onError(error);
      return !error;
    };
    this.#pending = this.#pending.then(change).then(() => finish(), finish);
    return this.#pending;
  }

  #draft() {
    return new Draft(this.api, unpacked(packed(this.game)), this.facts);
  }

  browse(edit, options) {
    return this.inTurn(() => this.apply(edit, { isBrowsing: true, ...options }));
  }

  async apply(edit, options = {}) {
    const draft = this.#draft();
    await edit(draft);
    await draft.look(options);
    return this.commit(draft, options);
  }

  /** A game against the league that starts where a recorded one ended is a side line of it. */
  async move(edit, options = {}) {
    const draft = this.#draft();
    const { game, record } = draft;
    if (game.side !== null && record.shown.ending?.Result) record.stepAside();
    if (options.advice && record.shown === record.last && !record.root.isFromFile) {
      record.tags[this.league.players[1 - game.side]] = `League ${game.league}`;
    }
    await edit(draft);
    return this.commit(draft, options);
  }

  async reopen(game, options = {}) {
    const draft = new Draft(this.api, game);
    await draft.look();
    return this.commit(draft, { isBrowsing: true, ...options });
  }

  /** While the person browses, the league moves only where it had been asked to. */
  async commit(draft, { isBrowsing, advice = null, isRevocable, isQuiet, isSameEntry } = {}) {
    if (!isBrowsing) await draft.playUnchosen();
    const { game, facts } = draft;
    await this.#adapt(draft, isBrowsing);
    const isLeaving = Boolean(this.game) && this.game.id !== game.id && !this.record.isEmpty;
    this.replaced = (isLeaving && !isQuiet) || isRevocable ? this.game : null;
    this.#search.abort();
    if (this.#review && this.#review.id !== game.id) {
      this.#review.stop.abort();
      this.#review = null;
    }
    const notice = [draft.notice, ...facts.warnings].join(" ").trim();
    Object.assign(this, { game, facts, advice, notice, thinkingFor: null });
    const { id } = game.record.shown;
    if (!isBrowsing) game.due = this.isOver || this.isPersonsTurn ? null : id;
    this.keep();
    this.tab.setAddress(game.id, this.link, isLeaving && !isSameEntry);
    const purpose = unbidden(this);
    if (purpose) this.think(purpose);
  }

  #sittingOf({ league, deal }) {
    const isPoker = deal !== null && hasCounters(this.leagueNamed(league));
    return isPoker ? new Sitting(this.tab.storage, league) : null;
  }

  /** The league learns from a hand as it ends, and chooses its member before it first moves. */
  async #adapt({ game, facts }, isBrowsing) {
    const [sitting, league] = [this.#sittingOf(game), this.leagueNamed(game.league)];
    if (!sitting) return;
    if (facts.finished && !isBrowsing) sitting.add(game, facts);
    if (facts.finished || !mayChooseMember(game)) return;
    if (!game.settings.adapt) game.reading = null;
    else game.reading ??= await readOpponent(this.api, game, league, sitting);
  }

  keep(edit = () => {}) {
    const { game } = this;
    edit(game);
    if (!this.tab.store(game, summaryOf(game, this.facts))) this.notice = NO_ROOM;
    if (game.wantsReview && !this.#review) this.#runReview();
  }

  leagueNamed(name) {
    return this.leagues.find((league) => league.name === name);
  }
}
