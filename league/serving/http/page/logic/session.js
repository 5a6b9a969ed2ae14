// What a person can do on the page. The service holds the rules.

import { drawOutcome } from "./draft.js";
import { newGame, SETTINGS } from "./game.js";
import { readLink } from "./link.js";
import { OpenGame } from "./open-game.js";
import { analysisOf, atStack, fromLink, fromSource, leagueFor, newDeal } from "./sources.js";

export class Session extends OpenGame {
  collection = null; // {source, games, ids}: a text of several games, and those opened so far.

  /** The tab's other games that a league here can show, the latest first. */
  get earlierGames() {
    return this.tab.games.filter(
      ({ id, league }) => id !== this.game.id && this.leagueNamed(league),
    );
  }

  // Opening a game. The one that was open stays among the tab's earlier games.

  /** Show what the address names: a game of this tab, or else a link from elsewhere. */
  followAddress() {
    this.stopThinking();
    const [stored, link] = [this.tab.game, readLink(this.tab.location.hash)];
    return this.inTurn(async () => {
      try {
        if (stored) return await this.reopen(stored, { isSameEntry: true });
      } catch (error) {
        // A refusal means that the service has other leagues now, and the link is tried.
        if (![404, 422].includes(error.status)) throw error;
      }
      let league = this.leagues[0];
      try {
        league = await leagueFor(this.api, link.league, this.leagues);
        const draft = await fromLink(this.api, link, league);
        return await this.commit(draft, { isBrowsing: Boolean(link.game), isSameEntry: true });
      } catch (error) {
        const game = this.game ?? newGame({ league: league.name });
        await this.reopen(game, { isSameEntry: true });
        throw new Error(`The link cannot be opened: ${error.message}`);
      }
    });
  }

  restart(league = null) {
    return this.inTurn(() => this.#begin(league ? { league, settings: SETTINGS, side: null } : {}));
  }

  /** The blinds change places. */
  nextHand() {
    return this.inTurn(() => this.isOver && this.#begin({ side: 1 - this.game.side }));
  }

  /** Moves mean something else at another stack, so this is another game. */
  takeStack(stack) {
    return this.inTurn(async () => {
      const { game, facts, league } = this;
      const [least, most] = league.stacks;
      if (!(least <= stack && stack <= most))
        throw new Error(`Give a stack from ${least} to ${most} big blinds.`);
      if (stack === facts.stack) return null;
      if (facts.dealt) return this.#begin({ settings: { ...game.settings, stack } });
      return this.commit(await atStack(this.api, game, stack), { isBrowsing: true });
    });
  }

  /** The league forgets the person's hands. */
  newSitting() {
    return this.inTurn(() => {
      this.sitting.clear();
      return this.#begin({});
    });
  }

  load(source) {
    return this.inTurn(async () => {
      const draft = await fromSource(this.api, source, this.game, this.leagues);
      const ids = {
        ...(source.number && this.collection.ids),
        [source.number ?? 1]: draft.game.id,
      };
      if (draft.games?.length > 1) this.collection = { source, games: draft.games, ids };
      await this.commit(draft, { isBrowsing: true });
    });
  }

  /** Another game of the text, counted from 1, as it was left. */
  pickGame(number) {
    const { source, ids } = this.collection;
    return this.tab.load(ids[number])
      ? this.restore(ids[number])
      : this.load({ ...source, number });
  }

  restore(id = null) {
    return this.inTurn(() => {
      const game = id === null ? this.replaced : this.tab.load(id);
      if (!game) throw new Error("That game is no longer stored.");
      return this.reopen(game);
    });
  }

  /** A hidden game is analysed from the seat that played it, and goes on when that seat is taken
   * again. Any other needs a new deal. */
  takeSide(side) {
    return this.inTurn(async () => {
      const { game, facts } = this;
      if (side === game.side && !(facts.dealt && facts.finished)) return null;
      if (!facts.is_hidden) return this.apply((draft) => void (draft.game.side = side));
      if (side === null) return this.reopen(analysisOf(game, facts), { isQuiet: true });
      const paused = game.paused?.side === side && this.tab.load(game.paused.id);
      return paused ? this.reopen(paused, { isQuiet: true }) : this.#begin({ side });
    });
  }

  // Changing it

  /** A click, which does nothing if the move is no longer legal when its turn comes. */
  play(move) {
    return this.inTurn(() => {
      const isLegal = this.isPersonsTurn && this.facts.legal_moves.includes(move);
      return isLegal && this.move((draft) => draft.play(move));
    });
  }

  /** Typed moves: all of them, or none and the reason. */
  say(text) {
    const check = ({ game, facts, record }) => {
      if (record.shown.isClaimed)
        throw new Error("The draw has been claimed. Undo takes that back.");
      const isLeagues = game.side !== null && facts.player === 1 - game.side;
      if (isLeagues) throw new Error("It is the league's turn.");
    };
    return this.inTurn(() => this.move((draft) => draft.say(text, () => check(draft))));
  }

  /** All that chance does before a player is to move, such as the whole flop. */
  rollChance() {
    const roll = async (draft) => {
      while (draft.facts.player === "chance") await draft.play(drawOutcome(draft.facts));
    };
    return this.inTurn(() => this.move(roll));
  }

  /** Add a line from the node with this id, and show its `plies`th move. */
  explore(id, moves, plies = moves.length) {
    return this.browse(async (draft) => {
      const { record } = draft;
      const from = record.find(id);
      record.show(from);
      if (record.shown !== from) return;
      if (from.ending?.Result) record.stepAside();
      await draft.follow(moves);
      record.show(record.shown.path[from.path.length + plies - 1]);
    });
  }

  /** `find` is given the record when its turn comes, so that quick steps add up. */
  go(find) {
    return this.inTurn(() => {
      const node = this.facts.dealt ? null : find(this.record);
      if (!node || node === this.record.shown) return null;
      const step = ({ record }) => record.show(record.find(node.id));
      return this.apply(step, { isBrowsing: true });
    });
  }

  /** Against the league, back to the person's last choice. */
  undo() {
    return this.browse(({ game: { side }, record }) => {
      const isChoice = (node) => !node.isForced && (side === null || node.player === side);
      const choice = record.shown.path.findLast(isChoice);
      if (record.shown.isClaimed) record.undo();
      else while (choice && record.shown !== choice.parent) record.undo();
    });
  }

  redo(id) {
    return this.browse(({ record }) => record.find(id) && record.redo(record.find(id)));
  }

  promote() {
    return this.browse(({ record }) => record.promote());
  }

  deleteLine() {
    return this.browse(({ record }) => record.deleteLine(), { isRevocable: true });
  }

  claimDraw() {
    return this.browse(({ record }) => void (record.shown.isClaimed = true));
  }

  count() {
    return this.browse(() => {}, { count: true });
  }

  takeSeat(seat) {
    return this.browse(({ game, record }) => {
      for (const node of record.root.all) delete node.shownHand;
      game.seat = seat;
    });
  }

  hold(hand) {
    return this.browse((draft) => draft.hold(hand), { mayDropHand: false });
  }

  /** The opponent's hand at a showdown. */
  reveal(hand) {
    return this.browse(({ record }) => void (record.shown.shownHand = hand), {
      mayDropHand: false,
    });
  }

  change(settings) {
    return this.browse(({ game, record }) => {
      game.settings = { ...game.settings, ...settings };
      const isReviewed = record.game.some(({ review }) => review);
      if (isReviewed && ("depth" in settings || "rule" in settings)) this.askReview(game);
    });
  }

  // These leave the position alone, and so need no word from the service.

  flip() {
    return this.inTurn(() => this.keep((game) => (game.isFlipped = !game.isFlipped)));
  }

  annotate(id, comment) {
    const { id: gameId } = this.game;
    const write = ({ record }) => {
      Object.assign(record.find(id) ?? {}, { comment });
      this.replaced = null;
    };
    return this.inTurn(() => this.game.id === gameId && this.keep(write));
  }

  review() {
    return this.inTurn(() => this.keep((game) => this.askReview(game)));
  }

  /** The game as PGN or SGF; null if that cannot be had. */
  async save() {
    let text = null;
    await this.inTurn(async () => {
      const request = { league: this.game.league, record: this.record.toFile() };
      ({ text } = await this.api.call("record/write", request));
    });
    return text;
  }

  async #begin(fields) {
    const { league, side, seat, settings } = this.game;
    const game = newGame({ league, side, seat: fields.league ? null : seat, settings, ...fields });
    if (game.side !== null && this.leagueNamed(game.league).hidden_information)
      game.deal = newDeal();
    return this.reopen(game, { isBrowsing: false });
  }
}
