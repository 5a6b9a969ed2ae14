// The page's session in a tab that has no browser.

import { webcrypto } from "node:crypto";
import { setTimeout } from "node:timers/promises";

import { Api } from "../../../../league/serving/http/page/logic/api.js";
import { Session } from "../../../../league/serving/http/page/logic/session.js";
import { Tab } from "../../../../league/serving/http/page/logic/tab.js";

globalThis.crypto ??= webcrypto;

/** `room` is how many characters its storage holds. */
export function newTab(hash, room = Infinity) {
  const items = new Map();
  const storage = {
    getItem: (key) => items.get(key) ?? null,
    removeItem: (key) => items.delete(key),
    setItem(key, text) {
      if ([...new Map(items).set(key, text).values()].join("").length > room)
        throw new Error("full");
      items.set(key, text);
    },
  };
  const location = { hash };
  const history = { state: null };
  history.pushState = history.replaceState = (state, _, address) => {
    [history.state, location.hash] = [structuredClone(state), address];
  };
  return new Tab({ location, history, storage });
}

/** Load the page, or load it again. Its `errors` are what it would have shown. */
export async function load(url, tab) {
  const api = new Api(url, tab.storage);
  const [{ leagues }, errors, nothing] = [await api.call("leagues"), [], () => {}];
  const onError = ({ message }) => errors.push(message);
  const session = new Session({ api, tab, leagues, onBusy: nothing, onChange: nothing, onError });
  await session.followAddress();
  return Object.assign(await settled(session), { errors });
}

export async function settled(session) {
  while (session.isBusy) await setTimeout(1);
  return session;
}
