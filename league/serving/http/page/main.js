// Starts the page, and turns clicks and keys into the session's changes.

import { byId } from "./dom.js";
import { Api } from "./logic/api.js";
import { Session } from "./logic/session.js";
import { Tab } from "./logic/tab.js";
import { handleFiles, save } from "./panels/files.js";
import { Screen, STEPS } from "./screen.js";

const KEYS = { Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last" };

const storage = tabStorage();
const api = new Api(location.href, storage);
const screen = new Screen();

/** A browser that blocks cookies denies it, and the games then last until a reload. */
function tabStorage() {
  try {
    return sessionStorage;
  } catch {
    const items = new Map();
    const getItem = (key) => items.get(key) ?? null;
    return { getItem, setItem: items.set.bind(items), removeItem: items.delete.bind(items) };
  }
}

function showError({ status, message }) {
  if (status !== 401) return screen.showError(message);
  byId("login").hidden = false;
  byId("token").focus();
  return screen.showError(api.token && "The token is wrong. Ask whoever runs this service for it.");
}

async function start() {
  const served = await api.call("leagues").catch(showError);
  if (!served) return;
  byId("login").hidden = true;
  screen.showError("");
  if (!screen.session) {
    byId("about").textContent = "Warming up…";
    screen.session = new Session({
      api,
      tab: new Tab({ location, history, storage }),
      leagues: served.leagues,
      onBusy: () => document.querySelector("main").setAttribute("aria-busy", true),
      onChange: () => screen.draw(),
      onError: showError,
    });
    listen(screen.session);
    handleFiles(screen.session, served.limits.file_bytes, showError);
  }
  await screen.session.followAddress();
}

function listen(session) {
  for (const [id, find] of Object.entries(STEPS)) byId(id).onclick = () => session.go(find);
  byId("undo").onclick = () => session.undo();
  byId("flip").onclick = () => session.flip();
  byId("restart").onclick = () => session.restart();
  byId("save").onclick = () => save(session, screen.board.suffix);
  byId("error").onclick = () => screen.showError("");
  byId("share").onclick = async () => {
    // A browser offers the clipboard only to localhost and HTTPS.
    const copying = navigator.clipboard?.writeText(new URL(session.link, location.href).href);
    const isCopied = await copying?.then(() => true).catch(() => false);
    screen.showNotice(isCopied ? "The link is copied." : "The address bar holds the link.");
  };
  byId("type").onsubmit = async (event) => {
    event.preventDefault();
    const { value } = byId("move");
    // More may have been typed meanwhile.
    if (await session.say(value.trim())) byId("move").value = byId("move").value.replace(value, "");
  };
  addEventListener("popstate", () => session.followAddress());
  addEventListener("keydown", (event) => session.facts && onKey(event, session));
}

function onKey(event, session) {
  const { key, target } = event;
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented);
  if (!isPlain || target.closest("input, textarea, select, dialog")) return;
  if (key === "Escape") {
    screen.showError("");
    screen.pick(null);
  } else if (key === "u") session.undo();
  else if (key === "f" && screen.board.canFlip) session.flip();
  else if (KEYS[key] && !target.closest(".scroll") && !document.querySelector(".promotions")) {
    event.preventDefault();
    session.go(STEPS[KEYS[key]]);
  }
}

// A button that plays a move gives way to the next decision's, where a double click would land.
let hasPlayed = false;
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2)
      hasPlayed = Boolean(event.target.closest("#moves button, #counsel button:not(.range *)"));
    else if (hasPlayed) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  true,
);
byId("login").onsubmit = (event) => {
  event.preventDefault();
  [api.token, byId("token").value] = [byId("token").value.trim(), ""];
  start();
};
start();
