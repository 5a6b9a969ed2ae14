// Draws the session. It changes nothing but what is picked on the board.

import { chess } from "./boards/chess.js";
import { holdem } from "./boards/holdem.js";
import { connectFour, go, ticTacToe } from "./boards/stones.js";
import { dice, plain, poker } from "./boards/tables.js";
import { yard } from "./boards/yard.js";
import { button, byId, byKey, html, keepingFocus, menu, put } from "./dom.js";
import { capital } from "./logic/speech.js";
import { about, nameOf, status } from "./logic/words.js";
import { headline, reasons } from "./panels/advice.js";
import { handControls, modeButtons, moveButtons, settings } from "./panels/controls.js";
import { hasJustBegun, heading, lineTools, moveList, noteField } from "./panels/moves.js";
import { sittingPanel } from "./panels/opponent.js";
import { reviewPanel } from "./panels/review.js";

// A board is {example, draw(scene)}. It may add: buttons, controls, ledger and handPicker; hand;
// chance, mover, result, ending and showdown, for the status; drawn, canFlip and suffix.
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
export const STEPS = {
  first: ({ root }) => root,
  back: ({ shown }) => shown.parent,
  forward: ({ next }) => next,
  last: ({ end }) => end,
};
const NOTICE_SECONDS = 10;

export class Screen {
  session = null;
  picked = null; // The part of a move that has been clicked so far.
  cell = null; // The hand that is picked in the range chart. It stays from move to move.
  #drawn = {}; // {facts, place, plies, reviewed} at the last drawing.
  #erredAt = null; // The facts that were shown when the error came.
  #noticeTimer = 0;

  get board() {
    return BOARDS[this.session.facts.view.kind] ?? plain;
  }

  pick(part, focusKey) {
    this.picked = part;
    this.draw();
    if (focusKey) byKey(focusKey).focus({ preventScroll: true });
  }

  showError(message) {
    this.#erredAt = this.session?.facts;
    put(byId(byId("opener").open ? "fault" : "error"), message && capital(message));
  }

  showNotice(...content) {
    put(byId("notice"), content);
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => put(byId("notice")), 1000 * NOTICE_SECONDS);
  }

  draw() {
    const { session, board } = this;
    const { facts, record, game } = session;
    const before = this.#drawn;
    const place = JSON.stringify([game.id, facts.moves, facts.hand, facts.shown]);
    const reviewed = record.last.review?.value;
    const { hand } = session;
    this.#drawn = { facts, place, hand, id: game.id, plies: facts.moves.length, reviewed };
    if (hand !== before.hand) this.cell = null;
    if (place !== before.place) this.picked = null;
    if (facts !== before.facts) this.#drawMessages();
    const stepped = game.id === before.id ? facts.moves.length - before.plies : 0;
    const scene = { ...this.#scene(), place, isNew: place !== before.place, stepped };
    const main = document.querySelector("main");
    main.hidden = document.querySelector("nav").hidden = false;
    main.dataset.kind = facts.view.kind ?? "plain";
    main.setAttribute("aria-busy", session.isBusy);
    keepingFocus(() => {
      put(byId("status"), status(session, board));
      put(byId("modes"), modeButtons(session));
      put(byId("stage"), board.draw(scene));
      put(byId("moves"), moveButtons(session, board, scene));
      put(byId("hands"), handControls(session, board, scene));
      put(byId("ledger"), board.ledger?.(scene));
      this.#drawAdvice(scene);
      this.#drawRecord();
      this.#drawTools();
    });
    board.drawn?.(scene);
    if (facts !== before.facts || reviewed !== before.reviewed) scrollToMove();
  }

  #scene() {
    const { session, board, picked } = this;
    const { facts, game, record, league, advice, seat, hand } = session;
    const current = advice?.facts === facts ? advice : null;
    // A folded hand is never shown.
    const other =
      facts.finished && !board.isFolded?.(facts) && (facts.dealt?.[1 - seat] ?? facts.shown);
    const canClaim = session.isPersonsTurn && !record.next;
    return {
      facts,
      league,
      picked,
      seat,
      side: game.side,
      node: record.shown,
      mark: record.fork ? null : record.shown.review?.mark,
      nameOf: (at) => nameOf(session, at),
      hands: [0, 1].map((at) => (at === seat ? hand : other) || null),
      legal: session.isPersonsTurn ? facts.legal_moves : [],
      advice: current?.purpose === "advice" ? current.reply : null,
      belief: facts.player === seat ? current?.reply.belief : null,
      isFlipped:
        Boolean(board.canFlip) &&
        (game.side === null ? game.isFlipped : game.isFlipped !== (game.side === 1)),
      play: (move) => session.play(move),
      say: (text) => session.say(text),
      hold: (held) => session.hold(held),
      count: () => session.count(),
      claimDraw: canClaim && (() => session.claimDraw()),
      pick: (part, focusKey) => this.pick(part, focusKey),
      cell: this.cell,
      pickCell: (name) => {
        this.cell = name;
        this.draw();
      },
    };
  }

  #drawMessages() {
    const { session } = this;
    const { notice, replaced, game, facts } = session;
    if (this.#erredAt !== facts) this.showError("");
    const words = replaced?.id === game.id ? "Restore the line" : "Restore the last game";
    // A new game has that button in its record.
    const isOffered = replaced && (replaced.id === game.id || !hasJustBegun(game.record));
    const restore = isOffered && button("restore", () => session.restore(), words);
    this.showNotice(notice && html("span", {}, notice), restore);
  }

  #drawAdvice(scene) {
    const { session, board } = this;
    const { advice, facts, league, game, thinkingFor } = session;
    // The last advice stays, dimmed, so that the page does not jump at every move.
    const last = { advice: byId("choice") ?? byId("range"), chart: byId("range") }[thinkingFor];
    const isStale = !advice && game.side === null && Boolean(last);
    byId("counsel").classList.toggle("stale", isStale);
    put(byId("settings"), settings(session));
    if (!isStale) {
      put(byId("headline"), headline(session));
      put(byId("advice"), reasons(session, board, scene));
    }
    const gauge = byId("gauge");
    const result = facts.finished ? (board.result?.(facts) ?? facts.result) : null;
    const lead = advice ? advice.reply.value * (1 - 2 * advice.reply.player) : result;
    gauge.hidden = facts.is_hidden || board === plain;
    gauge.classList.toggle("flipped", scene.isFlipped);
    if (lead !== null || !thinkingFor)
      gauge.style.setProperty("--share", 0.5 + lead / league.max_payoff / 2);
  }

  #drawRecord() {
    const { session, board } = this;
    put(byId("heading"), heading(session));
    put(byId("history"), moveList(session));
    put(byId("lines"), lineTools(session));
    put(byId("noting"), board.suffix && noteField(session));
    put(byId("sitting"), sittingPanel(session));
    put(byId("review"), reviewPanel(session));
    byId("history").classList.toggle("paired", !session.facts.is_hidden && board !== plain);
  }

  #drawTools() {
    const { session, board } = this;
    const { facts, record, league, leagues } = session;
    byId("steps").hidden = Boolean(facts.dealt);
    for (const [id, find] of Object.entries(STEPS)) {
      byId(id).setAttribute("aria-disabled", (find(record) ?? record.shown) === record.shown);
    }
    byId("undo").setAttribute(
      "aria-disabled",
      record.shown === record.root && !record.root.isClaimed,
    );
    byId("flip").hidden = !board.canFlip;
    byId("save").hidden = !board.suffix;
    put(byId("format"), ` as ${board.suffix?.toUpperCase()}`);
    byId("save").setAttribute("aria-label", byId("save").textContent);
    const [names, onPick] = [leagues.map(({ name }) => name), (name) => session.restart(name)];
    put(
      byId("leagues"),
      menu("league", names, league.name, onPick, { id: "league", "aria-label": "League" }),
    );
    put(byId("about"), about(session));
    byId("text").placeholder = `Paste ${board.example}`;
    byId("text").setAttribute("aria-label", byId("text").placeholder);
    byId("move").placeholder = board.moveExample ?? "Type a move";
    document.title = `League: ${league.name}`;
  }
}

function scrollToMove() {
  const list = byId("history");
  const current = list.querySelector('[aria-current="true"]');
  const top = current?.offsetTop ?? (list.querySelector("button") ? 0 : list.scrollHeight);
  list.scrollTop = top - list.clientHeight / 3;
}
