// Draws the session, and turns clicks and keys into its changes.

import { drawAdvice, drawChart } from "./advice.js";
import { call, hasToken, setToken } from "./api.js";
import { chess } from "./chess.js";
import { button, byId, fillMenu, html, keepingFocus, put, range, sparingClicks } from "./dom.js";
import { MOST_HAND_BUTTONS, seenAs } from "./facts.js";
import { holdem } from "./holdem.js";
import { freshState, readLink } from "./link.js";
import { download, moveList, reviewOf } from "./record.js";
import { Session } from "./session.js";
import { connectFour, go, ticTacToe } from "./stones.js";
import { dice, plain, poker } from "./tables.js";
import { about, idleWords, nameOf, status } from "./words.js";
import { yard } from "./yard.js";

// A board is {example, draw(scene)}. It may add: buttons, controls and handPicker(scene); label,
// narrate, split, parse and hand; chance, mover, result and ending, for the status; drawn, canFlip.
const BOARDS = {
  chess,
  "connect-four": connectFour,
  dice,
  go,
  holdem,
  poker,
  "scotland-yard": yard,
  "tic-tac-toe": ticTacToe,
};
const BUDGET_STEPS = [0.1, 1, 4, 16]; // Times the default.
const LEVELS = range(10).map((at) => at + 1);
const USUAL = "usual"; // The service fits a review's budget to the game.
const MOST_BUTTONS = 90;
const STEPS = {
  first: () => session.root,
  back: (node) => node.parent,
  forward: (node) => node.children[0],
  last: (node) => node.end,
  main: (node) => node.fork,
};
const KEYS = { Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last" };

let session = null;
let picked = null; // The part of a move that has been clicked so far.
let drafts = {}; // What has been entered into a board's controls, which outlasts a redraw.
let drawnFacts = null;
let drawnReview = null;
let erredAt = null; // The position at which the error that is shown came.
let isFlipped = false;

const boardOf = (facts) => BOARDS[facts.view?.kind] ?? plain;
const labelFor = (facts) => (move) => boardOf(facts).label?.(move, facts) ?? move;

function showError(error) {
  let { message } = error;
  erredAt = session?.facts;
  if (error.status === 401) {
    byId("login").hidden = false;
    byId("token").focus();
    if (!hasToken()) return;
    message = "The token is wrong. Ask whoever runs this service for it.";
  }
  byId("error").textContent = message[0].toUpperCase() + message.slice(1);
}

/** Each seat's hand, where the person may see it. A folded hand is never shown. */
function visibleHands(board) {
  const { facts, seat, hand } = session;
  const isShown = facts.finished && !board.isFolded?.(facts);
  return [0, 1].map((at) => (at === seat ? hand : isShown ? facts.dealt?.[at] : null) ?? null);
}

function sceneOf(board) {
  const { facts, state, league, advice } = session;
  const current = advice?.facts === facts ? advice : null;
  return {
    facts,
    league,
    picked,
    drafts,
    nameOf: (seat) => nameOf(session, seat),
    side: state.side,
    seat: session.seat,
    hands: visibleHands(board),
    legal: session.isPersonsTurn ? facts.legal_moves : [],
    advice: current?.purpose === "advice" ? current.reply : null,
    belief: facts.player === session.seat ? current?.reply.belief : null,
    isFlipped: isFlipped !== (state.side === 1),
    play: (move, options) => session.play(move, options),
    hold: (hand) => session.hold(hand),
    count: () => session.count(),
    claimDraw: session.isPersonsTurn && (() => session.claimDraw()),
    pick(part, focusKey) {
      picked = part;
      draw();
      if (focusKey) document.querySelector(`[data-key="${focusKey}"]`).focus();
    },
  };
}

function draw() {
  const { facts } = session;
  const board = boardOf(facts);
  const isNew = facts !== drawnFacts;
  if (isNew) {
    // A late reply about the same position, as after a change of seat, keeps a half-made pick.
    const place = (known) => JSON.stringify([known?.game, known?.position, known?.moves, known?.hand]);
    if (place(facts) !== place(drawnFacts)) picked = null;
    [drawnFacts, drafts] = [facts, {}];
    if (erredAt !== facts) put(byId("error"), facts.warnings.join(" "));
    put(byId("notice"), session.notice);
  }
  const scene = sceneOf(board);
  const main = document.querySelector("main");
  [main.hidden, main.dataset.kind] = [false, facts.view.kind ?? "plain"];
  keepingFocus(() => {
    put(byId("stage"), board.draw(scene));
    put(byId("modes"), modeButtons());
    put(byId("hands"), handControls(board, scene));
    put(byId("moves"), moveButtons(board, scene));
    put(byId("advice"), advicePanel(board));
    put(byId("history"), moveList(session, board));
    put(byId("review"), reviewOf(session));
    drawTools(board);
  });
  board.drawn?.(scene);
  drawSettings(board);
  const words = status(session, board);
  if (byId("status").textContent !== words) put(byId("status"), words);
  byId("advice").setAttribute("aria-busy", ["move", "advice", "chart"].includes(session.thinkingFor));
  byId("advice").classList.toggle("stale", session.advice?.facts !== facts);
  if (isNew || drawnReview !== session.node.review) showCurrentMove();
  drawnReview = session.node.review;
}

function showCurrentMove() {
  const list = byId("history");
  const current = list.querySelector('[aria-current="true"]') ?? list.lastElementChild;
  list.scrollTop = (current?.offsetTop ?? 0) - list.clientHeight / 2;
}

function drawTools(board) {
  const { facts, node, root, league } = session;
  for (const [id, find] of Object.entries(STEPS)) {
    byId(id).hidden = Boolean(facts.dealt) || (id === "main" && !node.fork);
    byId(id).setAttribute("aria-disabled", (find(node) ?? node) === node);
  }
  byId("undo").setAttribute("aria-disabled", node === root && !node.isClaimed);
  byId("promote").hidden = byId("main").hidden;
  byId("flip").hidden = !board.canFlip;
  byId("restore").hidden = !session.discarded;
  byId("record").hidden = !root.children.length && !facts.moves.length;
  const isReviewed = root.end.review && !session.isReviewing;
  byId("analyse").hidden = league.hidden_information || Boolean(isReviewed);
  byId("analyse").textContent = session.isReviewing ? "Reviewing…" : "Review the game";
  const { depths, state } = session;
  fillMenu(byId("depth"), [USUAL, ...depths], depths.includes(state.depth) ? state.depth : USUAL);
  byId("depth").parentElement.hidden = league.hidden_information || !depths.length;
  byId("download").hidden = !root.annotated;
  byId("download").textContent = `Save as ${board.suffix?.toUpperCase()}`;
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

function handControls(board, scene) {
  const { facts, league, seat } = session;
  if (facts.dealt || !league.hidden_information) return null;
  const seats = league.players.map((name, at) =>
    button(`seat ${at}`, () => session.takeSeat(at), name, { "aria-pressed": at === seat }),
  );
  const title = (text) => html("span", { class: "quiet" }, text);
  return [
    html("div", { class: "row" }, title("You are"), html("div", { class: "segments" }, seats)),
    facts.seat_hands.length > 1 &&
      html(
        "div",
        { class: "row" },
        title(board.handTitle ?? "You hold"),
        board.handPicker?.(scene) ?? handChoices(board),
      ),
  ];
}

function handChoices(board) {
  const { seat_hands: hands, hand: own } = session.facts;
  if (hands.length > MOST_HAND_BUTTONS) {
    const onchange = (event) => session.hold(event.target.value);
    const menu = html("select", { "data-key": "hand", "aria-label": "Hand", onchange });
    return fillMenu(menu, hands, own);
  }
  return hands.map((hand) =>
    button(`hand ${hand}`, () => session.hold(hand), board.hand?.(hand) ?? hand, {
      class: [board.hand && "bare"],
      "aria-pressed": hand === own,
    }),
  );
}

function moveButtons(board, scene) {
  const { facts } = scene;
  const isChance = facts.player === "chance" && session.isPersonsTurn;
  const listed = isChance && !board.picksChance ? scene.legal : (board.buttons?.(scene) ?? []);
  const choice = (move) =>
    button(`move ${move}`, () => session.play(move, { ifLegal: true }), labelFor(facts)(move));
  return [
    isChance && button("chance", () => session.rollChance(), "At random", { class: "primary" }),
    listed.slice(0, isChance && listed.length > MOST_BUTTONS ? 0 : MOST_BUTTONS).map(choice),
    board.controls?.(scene),
    listed.length > MOST_BUTTONS &&
      html("span", { class: "quiet" }, `Or type any of ${listed.length}, up to ${listed.at(-1)}.`),
  ];
}

function advicePanel(board) {
  const { facts, advice, league, state, thinkingFor } = session;
  const isCurrent = advice?.facts === facts;
  const ask = askButton(isCurrent);
  if (advice?.purpose === "move" && facts.dealt) {
    const move = labelFor(advice.facts)(seenAs(advice.reply.move, advice.facts));
    const heading = html("h3", {}, "The league played");
    const played = html("div", { role: "status" }, heading, html("strong", {}, move));
    const note = html("p", { class: "quiet" }, "Its reasons would give its secrets away.");
    return [html("div", { class: "verdict" }, played), note, ask];
  }
  const context = advice && {
    league,
    label: labelFor(advice.facts),
    drawHand: (hand) => board.hand?.(hand) ?? hand,
    hand: advice.facts.player === session.seat ? session.hand : null,
    budget: state.simulations ?? league.default_simulations,
    isSearching: isCurrent && thinkingFor !== null,
    isLeagues: advice.purpose === "move",
    play: isCurrent && advice.purpose !== "move" ? (move) => session.play(move) : null,
  };
  if (["advice", "move"].includes(advice?.purpose)) return [drawAdvice(advice.reply, context), ask];
  // The last advice stays, dimmed, so that the page does not jump at every move.
  if (thinkingFor === "advice" && state.side === null && byId("choice")) {
    return [...byId("advice").children];
  }
  const chart = advice?.purpose === "chart" && drawChart(advice.reply, context);
  return [html("p", { class: "quiet" }, idleWords(session)), chart, ask];
}

function askButton(isCurrent) {
  const { facts, advice, state, league, thinkingFor } = session;
  if (session.isOver || facts.player === "chance") return null;
  if (thinkingFor && thinkingFor !== "belief") return null;
  const think = () => {
    put(byId("error"));
    session.think();
  };
  if (!session.isPersonsTurn) return button("follow", think, "Let the league move");
  const isOwn = facts.player === session.seat && (session.hand || facts.hands.length < 2);
  if ((league.hidden_information && !isOwn) || (isCurrent && advice.purpose === "advice")) return null;
  return button("follow", think, state.side === null ? "Ask again" : "Hint");
}

function drawSettings(board) {
  const { league, state } = session;
  const budget = state.simulations ?? league.default_simulations;
  const steps = BUDGET_STEPS.map((step) => Math.ceil(step * league.default_simulations));
  const budgets = new Set([budget, ...steps.map((count) => Math.min(count, league.max_simulations))]);
  fillMenu(byId("simulations"), [...budgets].sort((a, b) => a - b), budget);
  fillMenu(byId("rule"), league.rules, state.rule ?? league.rules[0]);
  fillMenu(byId("level"), LEVELS, state.level ?? LEVELS.at(-1));
  fillMenu(byId("league"), session.leagues.map(({ name }) => name), league.name).hidden = false;
  byId("keep").checked = session.keepsTree;
  byId("keep").parentElement.hidden = league.hidden_information;
  put(byId("about"), about(session));
  byId("text").placeholder = `Paste ${board.example}`;
  byId("text").setAttribute("aria-label", byId("text").placeholder);
  byId("move").placeholder = board.moveExample ?? "Type a move";
  document.title = `League: ${league.name}`;
}

async function start() {
  try {
    const { leagues } = await call("v1/leagues");
    byId("login").hidden = true;
    put(byId("error"));
    if (session?.facts) return;
    byId("about").textContent = "Warming up…";
    session = new Session(leagues, sparingClicks(draw), showError);
  } catch (error) {
    showError(error);
    return;
  }
  await followLink();
}

async function followLink() {
  const link = readLink();
  const first = session.leagues[0].name;
  const league = link.state.league ?? first;
  if (await session.open({ ...link, state: { ...link.state, league } })) return;
  const fault = byId("error").textContent;
  const known = session.leagues.find(({ name }) => name === league)?.name ?? first;
  await session.open({ state: freshState(known), moves: [], game: null, hands: {} });
  showError(new Error(`The link cannot be opened. ${fault}`));
}

function onSubmit(form, field, use) {
  byId(form).addEventListener("submit", async (event) => {
    event.preventDefault();
    if (await use(byId(field).value.trim())) byId(field).value = "";
  });
}

onSubmit("type", "move", async (text) => {
  const board = boardOf(session.facts);
  try {
    for (const phrase of board.split?.(text) ?? [text]) {
      if (!(await session.play(board.parse?.(phrase, session.facts) ?? phrase))) return false;
    }
    return true;
  } catch (error) {
    return showError(error);
  }
});
onSubmit("paste", "text", (text) => session.load(text));
onSubmit("login", "token", async (token) => {
  setToken(token);
  await start();
  return true;
});
for (const [id, find] of Object.entries(STEPS)) byId(id).onclick = () => session.go(find);
byId("undo").onclick = () => session.undo();
byId("restart").onclick = () => session.restart();
byId("restore").onclick = () => session.restore();
byId("analyse").onclick = () => session.review();
byId("promote").onclick = () => session.promote();
byId("download").onclick = async () => {
  const text = await session.annotated();
  if (text) download(text, `review.${boardOf(session.facts).suffix}`);
};
byId("depth").onchange = ({ target }) => session.change({ depth: Number(target.value) || null });
// The second click of a double click would land on the next decision's button.
byId("moves").addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);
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
byId("league").onchange = ({ target }) => session.restart(target.value);
byId("rule").onchange = ({ target }) => session.change({ rule: target.value });
byId("keep").onchange = ({ target }) => session.change({ keep: target.checked });
for (const name of ["simulations", "level"]) {
  byId(name).onchange = ({ target }) => session.change({ [name]: Number(target.value) });
}
addEventListener("popstate", () => session && followLink());
addEventListener("keydown", (event) => {
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented);
  if (!session?.facts || !isPlain || event.target.matches("input, textarea, select")) return;
  if (event.key === "u") session.undo();
  if (KEYS[event.key] && !event.target.closest(".scroll")) {
    event.preventDefault();
    session.go(STEPS[KEYS[event.key]]);
  }
  if (event.key === "Escape" && picked) {
    picked = null;
    draw();
  }
});
start();
