// The controls round the board: the mode, the seat and hand, moves as buttons, and the settings.

import { button, html, menu, range } from "../dom.js";
import { MOST_HAND_BUTTONS } from "../logic/draft.js";
import { ruleOf } from "../logic/questions.js";
import { chips, labelOf } from "../logic/speech.js";
import { opponentMenu } from "./opponent.js";

const BUDGET_STEPS = [0.1, 1, 4, 16]; // Times the default.
const LEVELS = range(10).map((at) => at + 1);
const MOST_BUTTONS = 90;
const STACKS = [10, 20, 40, 100, 200]; // In big blinds.
const SHORT = {
  "First player": "first",
  "Second player": "second",
  "Big blind": "BB",
  "Small blind": "SB",
};

export function modeButtons(session) {
  const words = session.league.players.map((name) => `Play ${SHORT[name] ?? name}`);
  return [null, 0, 1].map((side) =>
    button(`side ${side}`, () => session.takeSide(side), words[side] ?? "Analyse", {
      "aria-pressed": side === session.game.side,
    }),
  );
}

export function handControls(session, board, scene) {
  const { facts, league, seat } = session;
  if (!facts.is_hidden) return null;
  const seats = league.players.map((name, at) =>
    button(`seat ${at}`, () => session.takeSeat(at), name, { "aria-pressed": at === seat }),
  );
  const row = (title, content) =>
    html(
      "div",
      { class: "row", "data-key": title },
      html("span", { class: "quiet" }, title),
      content,
    );
  const stack = league.stacks && row("Stack", stackControls(session));
  if (facts.dealt) return stack;
  const opponent = opponentMenu(session);
  const picker = (choice) => (board.handPicker ?? handChoices(board))(choice, scene);
  const own = {
    key: "hand",
    hands: facts.seat_hands,
    chosen: facts.hand,
    onPick: (hand) => session.hold(hand),
  };
  const other = {
    key: "shown",
    hands: facts.shown_hands,
    chosen: facts.shown,
    onPick: (hand) => session.reveal(hand),
  };
  return [
    other.hands.length > 1 && row(board.shownTitle ?? "They show", picker(other)),
    row("You are", html("div", { class: "segments" }, seats)),
    own.hands.length > 1 && row(board.handTitle ?? "You hold", picker(own)),
    stack,
    opponent && row("Opponent", opponent),
  ];
}

function stackControls(session) {
  const { facts, game, league } = session;
  const [least, most] = league.stacks;
  const field = html("input", {
    value: facts.stack,
    inputmode: "decimal",
    "aria-label": `Stack, from ${least} to ${most} big blinds`,
    "data-key": "stack",
    "data-of": game.id,
    async onchange({ target }) {
      await session.takeStack(Number(target.value.replace(/bb\s*$/i, "").replace(",", ".")));
      target.value = session.facts.stack;
    },
  });
  const usual = (stack) =>
    button(`stack ${stack}`, () => session.takeStack(stack), stack, {
      "aria-label": `Stack of ${stack} bb`,
      "aria-pressed": stack === facts.stack,
    });
  const offered = STACKS.filter((stack) => least <= stack && stack <= most);
  return html(
    "div",
    { class: "stacks" },
    html("div", { class: "segments" }, offered.map(usual)),
    html("div", { class: "joined" }, field, html("span", { class: "unit" }, "bb")),
  );
}

const handChoices =
  (board) =>
  ({ key, hands, chosen, onPick }) => {
    if (hands.length > MOST_HAND_BUTTONS) {
      return menu(key, chosen ? hands : ["?", ...hands], chosen, onPick, { "aria-label": key });
    }
    return hands.map((hand) =>
      button(`${key} ${hand}`, () => onPick(hand), board.hand?.(hand) ?? hand, {
        class: [board.hand && "bare"],
        "aria-pressed": hand === chosen,
      }),
    );
  };

export function moveButtons(session, board, scene) {
  const { facts } = scene;
  const isChance = facts.player === "chance" && session.isPersonsTurn;
  const listed = isChance && !board.picksChance ? scene.legal : (board.buttons?.(scene) ?? []);
  const choice = (move) => button(`move ${move}`, () => session.play(move), labelOf(move, facts));
  return [
    isChance && button("chance", () => session.rollChance(), "At random", { class: "primary" }),
    listed.slice(0, isChance && listed.length > MOST_BUTTONS ? 0 : MOST_BUTTONS).map(choice),
    board.controls?.(scene),
    listed.length > MOST_BUTTONS &&
      html("span", { class: "quiet" }, `Or type any of ${listed.length}, up to ${listed.at(-1)}.`),
  ];
}

export function settings(session) {
  const { league, game } = session;
  const budget = game.settings.simulations ?? league.default_simulations;
  const steps = BUDGET_STEPS.map((step) => Math.ceil(step * league.default_simulations));
  const budgets = new Set([
    budget,
    ...steps.map((count) => Math.min(count, league.max_simulations)),
  ]);
  const sorted = [...budgets].sort((a, b) => a - b).map((count) => [count, chips(count)]);
  const choose = (key, options, chosen, read = Number) =>
    menu(key, options, chosen, (value) => session.change({ [key]: read(value) }));
  const keep = {
    type: "checkbox",
    "data-key": "keep",
    "data-of": session.keepsTree,
    checked: session.keepsTree ? "" : null,
    onchange: ({ target }) => session.change({ keep: target.checked }),
  };
  const level = "How well the league plays against you. Advice is always at full strength.";
  return [
    html(
      "label",
      { title: level },
      "Level ",
      choose("level", LEVELS, game.settings.level ?? LEVELS.at(-1)),
    ),
    html("label", {}, "Simulations ", choose("simulations", sorted, budget)),
    (league.members > 1 || !league.hidden_information) &&
      html(
        "label",
        {},
        "Rule ",
        choose("rule", league.rules, ruleOf(session) ?? league.rules[0], String),
      ),
    !league.hidden_information &&
      html(
        "label",
        { title: "Stronger, but the advice then depends on the way to the position." },
        html("input", keep),
        " Keep the tree",
      ),
    html("a", { href: "openapi.json", class: "quiet" }, "OpenAPI"),
  ];
}
