// Draws the session, and turns clicks and keys into its changes.

import { drawAdvice } from "./advice.js";
import { call, hasToken, setToken } from "./api.js";
import { chess } from "./chess.js";
import { byId, html, keepingFocus, put } from "./dom.js";
import { holdem } from "./holdem.js";
import { freshState, readLink } from "./link.js";
import { seenAs, Session } from "./session.js";
import { connectFour, go, ticTacToe } from "./stones.js";
import { dice, plain, poker } from "./tables.js";

// A board is {example, draw(scene)}. It may add buttons, controls, label, hand, margin and canFlip.
const BOARDS = {
  chess,
  "connect-four": connectFour,
  dice,
  go,
  holdem,
  poker,
  "tic-tac-toe": ticTacToe,
};
const BUDGET_STEPS = [0.1, 1, 4, 16, 80];
const MOST_BUTTONS = 90;
const MOST_HAND_BUTTONS = 24;

let session = null;
let picked = null; // The part of a move that has been clicked so far.
let drafts = {}; // What has been typed into a board's controls, which outlasts a redraw.
let drawnFacts = null;
let isFlipped = false;

const boardOf = (facts) => BOARDS[facts.view?.kind] ?? plain;
const labelFor = (facts) => (move) => boardOf(facts).label?.(move, facts) ?? move;
const button = (key, onclick, content, attributes = {}) =>
  html("button", { "data-key": key, onclick, ...attributes }, content);

function nameOf(seat) {
  const { side } = session.state;
  return side === null ? session.league.players[seat] : seat === side ? "You" : "The league";
}

function showError(error) {
  if (error.status === 401) {
    byId("login").hidden = false;
    byId("token").focus();
    if (!hasToken()) return;
  }
  byId("error").textContent = error.message[0].toUpperCase() + error.message.slice(1);
}

function draw() {
  const { facts, state, league, advice } = session;
  const board = boardOf(facts);
  if (facts !== drawnFacts) {
    [drawnFacts, picked, drafts] = [facts, null, {}];
    put(byId("error"), facts.warnings.join(" "));
    put(byId("notice"));
  }
  const scene = {
    facts,
    league,
    nameOf,
    picked,
    drafts,
    side: state.side,
    hands: session.hands,
    legal: session.isPersonsTurn ? facts.legal_moves : [],
    advice: advice?.facts === facts ? advice.reply : null,
    isFlipped: isFlipped !== (state.side === 1),
    play: (move, options) => session.play(move, options),
    pick(part, focusKey) {
      picked = part;
      draw();
      if (focusKey) document.querySelector(`[data-key="${focusKey}"]`).focus();
    },
  };
  keepingFocus(() => {
    put(byId("stage"), board.draw(scene));
    put(byId("modes"), modeButtons());
    put(byId("hands"), handButtons(board));
    put(byId("moves"), moveButtons(board, scene));
    put(byId("advice"), advicePanel(board));
  });
  drawSettings(board);
  if (byId("status").textContent !== status(board)) put(byId("status"), status(board));
  put(byId("history"), facts.moves.join(" "));
  byId("undo").setAttribute("aria-disabled", state.moves.length === 0);
  byId("flip").hidden = !board.canFlip;
  byId("advice").setAttribute("aria-busy", session.isThinking);
  document.querySelector("main").hidden = false;
}

function status(board) {
  const { facts, state, league } = session;
  if (facts.player === "chance") return "Chance moves";
  if (!facts.finished) {
    if (state.side === null) return `${nameOf(facts.player)} to move`;
    return session.isPersonsTurn ? "Your move" : "The league is thinking";
  }
  if (facts.result === null) return "The game is over";
  if (facts.result === 0) return "A draw";
  const winner = nameOf(facts.result > 0 ? 0 : 1);
  const stake = league.max_payoff === 1 ? "" : ` ${Math.abs(facts.result)}`;
  return `${winner} ${/^You$|s$/.test(winner) ? "win" : "wins"}${board.margin?.(facts) ?? stake}`;
}

function modeButtons() {
  const { players } = session.league;
  const short = { "First player": "first", "Second player": "second" };
  const words = players.map((name) => `Play ${short[name] ?? name}`);
  return [null, 0, 1].map((side) =>
    button(`side ${side}`, () => session.takeSide(side), words[side] ?? "Analyse", {
      "aria-pressed": side === session.state.side,
    }),
  );
}

function handButtons(board) {
  const { facts, state } = session;
  if (facts.dealt || facts.hands.length < 2) return null;
  const title = html("span", { class: "quiet" }, "Hand");
  if (facts.hands.length > MOST_HAND_BUTTONS) {
    const onchange = (event) => session.change({ hand: event.target.value });
    const menu = html("select", { "data-key": "hand", "aria-label": "Hand", onchange });
    return [title, fillMenu(menu, facts.hands, state.hand)];
  }
  const choice = (hand) =>
    button(`hand ${hand}`, () => session.change({ hand }), board.hand?.(hand) ?? hand, {
      class: [board.hand && "bare"],
      "aria-pressed": hand === state.hand,
    });
  return [title, facts.hands.map(choice)];
}

function moveButtons(board, scene) {
  const { facts } = scene;
  const isChance = facts.player === "chance" && session.isPersonsTurn;
  const moves = isChance ? scene.legal : (board.buttons?.(scene) ?? []);
  const choice = (move) =>
    button(`move ${move}`, () => session.play(move, { ifLegal: true }), labelFor(facts)(move));
  return [
    isChance && button("chance", () => session.rollChance(), "At random", { class: "primary" }),
    moves.slice(0, isChance && moves.length > MOST_BUTTONS ? 0 : MOST_BUTTONS).map(choice),
    board.controls?.(scene),
    moves.length > MOST_BUTTONS &&
      html("span", { class: "quiet" }, `Or type any of ${moves.length}, up to ${moves.at(-1)}.`),
  ];
}

function advicePanel(board) {
  const { facts, advice, league, state } = session;
  const isCurrent = advice?.facts === facts;
  const canAsk = !isCurrent && !session.isThinking && typeof facts.player === "number";
  const ask =
    canAsk &&
    button("follow", () => session.think(), state.side === facts.player ? "Hint" : "Ask again");
  if (advice && !isCurrent && facts.dealt && !facts.finished) {
    const move = labelFor(advice.facts)(seenAs(advice.reply.move, advice.facts));
    const played = html(
      "div",
      { role: "status" },
      html("h3", {}, "The league played"),
      html("strong", {}, move),
    );
    const note = html("p", { class: "quiet" }, "Its reasons would give its hand away.");
    return [html("div", { class: "verdict" }, played), note, ask];
  }
  if (advice) {
    const context = {
      league,
      label: labelFor(advice.facts),
      drawHand: (hand) => board.hand?.(hand) ?? hand,
      hand: session.hands[facts.player],
      play: isCurrent ? (move) => session.play(move) : null,
    };
    return [drawAdvice(advice.reply, context), ask];
  }
  // The last advice stays, dimmed, so that the page does not jump at every move.
  if (session.isThinking && state.side === null && byId("choice"))
    return [...byId("advice").children];
  return [html("p", { class: "quiet" }, idleWords()), ask];
}

function idleWords() {
  const { facts } = session;
  if (session.isThinking) return "Thinking…";
  if (facts.finished) return "The game is over. Undo a move, or start a new game.";
  if (facts.player === "chance") return "Choose what chance does.";
  return session.isPersonsTurn ? "Make a move, or ask the league." : "The league has not moved.";
}

function drawSettings(board) {
  const { league, state } = session;
  const budget = state.simulations ?? league.default_simulations;
  const steps = BUDGET_STEPS.map((step) => Math.ceil(step * league.default_simulations));
  const budgets = new Set([budget, ...steps.filter((count) => count <= league.max_simulations)]);
  fillMenu(
    byId("simulations"),
    [...budgets].sort((a, b) => a - b),
    budget,
  );
  fillMenu(byId("rule"), league.rules, state.rule ?? league.rules[0]);
  fillMenu(
    byId("league"),
    session.leagues.map(({ name }) => name),
    league.name,
  ).hidden = false;
  const training = league.games
    ? `${league.games.toLocaleString("en")} games of self-play`
    : "untrained";
  put(byId("about"), `${league.game} · ${league.members} members · ${training}`);
  byId("text").placeholder = `Paste ${board.example}`;
  byId("text").setAttribute("aria-label", byId("text").placeholder);
  document.title = `League: ${league.name}`;
}

/** An open menu would close if its options were replaced. */
function fillMenu(menu, values, chosen) {
  if ([...menu.options].map(({ value }) => value).join("\n") !== values.join("\n")) {
    put(
      menu,
      values.map((value) => html("option", { value }, value)),
    );
  }
  menu.value = chosen;
  return menu;
}

async function start() {
  try {
    const { leagues } = await call("v1/leagues");
    byId("login").hidden = true;
    put(byId("error"));
    byId("about").textContent = "Warming up…";
    session = new Session(leagues, draw, showError);
  } catch (error) {
    showError(error);
    return;
  }
  const linked = readLink();
  const first = session.leagues[0].name;
  if (await session.open({ ...linked, league: linked.league ?? first })) return;
  const fault = byId("error").textContent;
  await session.open(
    freshState(session.leagues.find(({ name }) => name === linked.league)?.name ?? first),
  );
  byId("error").textContent = `The link cannot be opened. ${fault}`;
}

function onSubmit(form, field, use) {
  byId(form).addEventListener("submit", async (event) => {
    event.preventDefault();
    if (await use(byId(field).value.trim())) byId(field).value = "";
  });
}

onSubmit("type", "move", (move) => session.play(move));
onSubmit("paste", "text", (text) => session.load(text));
onSubmit("login", "token", async (token) => {
  setToken(token);
  await start();
  return true;
});
byId("undo").onclick = () => session.undo();
byId("restart").onclick = () => session.restart();
byId("flip").onclick = () => {
  isFlipped = !isFlipped;
  draw();
};
byId("share").onclick = async () => {
  // A browser offers the clipboard only to localhost and HTTPS.
  const isCopied = await navigator.clipboard?.writeText(location.href).then(
    () => true,
    () => false,
  );
  put(byId("notice"), isCopied ? "Copied." : "The address bar holds the link.");
};
byId("league").onchange = (event) => session.open(freshState(event.target.value));
byId("rule").onchange = (event) => session.change({ rule: event.target.value });
byId("simulations").onchange = (event) =>
  session.change({ simulations: Number(event.target.value) });
addEventListener("hashchange", start);
addEventListener("keydown", (event) => {
  if (!session?.facts || event.target.matches("input, textarea, select")) return;
  if (event.key === "u" && !(event.ctrlKey || event.metaKey || event.altKey)) session.undo();
  if (event.key === "Escape" && picked) {
    picked = null;
    draw();
  }
});
start();
