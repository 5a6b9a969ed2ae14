// What a browser tab remembers: each game that was open in it, and which one each address shows.

import { packed, unpacked } from "./game.js";

const MOST_GAMES = 30;

export class Tab {
  constructor({ location, history, storage }) {
    Object.assign(this, { location, history, storage });
  }

  /** The game of this history entry; null if the address came from elsewhere. */
  get game() {
    const { id, hash } = this.history.state ?? {};
    return hash === this.location.hash ? this.load(id) : null;
  }

  /** {id, league, title, length} of each game, the latest first. */
  get games() {
    return JSON.parse(this.storage.getItem("games") ?? "[]");
  }

  load(id) {
    try {
      return unpacked(this.storage.getItem(`game ${id}`));
    } catch {
      return null; // It is gone, or another version of the page stored it.
    }
  }

  /** Whether there was room for it. The oldest games give way to the open one. */
  store(game, summary) {
    const earlier = this.games.filter(({ id }) => id !== game.id);
    const others = earlier.filter(({ isEmpty }) => !isEmpty);
    const remove = ({ id }) => this.storage.removeItem(`game ${id}`);
    const forget = (from) => others.splice(from).forEach(remove);
    const text = packed(game);
    earlier.filter(({ isEmpty }) => isEmpty).forEach(remove);
    forget(MOST_GAMES - 1);
    for (;;) {
      try {
        this.storage.setItem(`game ${game.id}`, text);
        this.storage.setItem("games", JSON.stringify([{ id: game.id, ...summary }, ...others]));
        return true;
      } catch {
        if (!others.length) break;
        forget(-1);
      }
    }
    this.storage.removeItem(`game ${game.id}`); // Or a reload would bring back an older state.
    return false;
  }

  /** With `isNewEntry`, the browser's Back returns to the game that was open. */
  setAddress(id, hash, isNewEntry) {
    if (this.history.state?.id === id && this.location.hash === hash) return;
    try {
      this.history[isNewEntry ? "pushState" : "replaceState"]({ id, hash }, "", hash);
    } catch {
      // Safari limits how often. The entry still names the game, which is all a reload needs.
    }
  }
}
