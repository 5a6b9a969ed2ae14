// The record as a list: its players, its moves with their notes, and its side lines.

import { button, html, menu, spaced } from "../dom.js";
import { capital, stepAt } from "../logic/speech.js";
import {
  commandIn,
  commandsIn,
  numbersFrom,
  percent,
  playersIn,
  proseIn,
  signsOf,
} from "../logic/words.js";

const DEEPEST = 40; // Side lines within side lines. Any deeper are reached with the arrow keys.

export const titleOf = ({ number, label }) => `${number ?? ""} ${label}`.trim();

export function moveList(session) {
  const { facts, record, league } = session;
  const said = ({ player, actor, label }) => {
    const name = facts.is_hidden && (actor ?? league.players[player]);
    return [name && html("small", {}, `${name}: `), label];
  };
  if (facts.dealt) {
    const steps = facts.history.map((_, ply) => stepAt(facts, ply));
    return spaced(steps.map((step) => html("span", { class: `ply by${step.player}` }, said(step))));
  }
  const ply = (node, depth, isNumbered, isInGame) => {
    const review = isInGame ? node.review : null;
    const isBack = !isInGame && record.isTakenBack(node);
    const attributes = {
      class: ["ply", `by${node.player}`, review?.mark],
      "data-count": node.number || facts.is_hidden ? null : depth + 1,
      "data-score": review && scoreOf(node, league),
      "aria-current": node === record.shown,
      title: isBack ? "Taken back. Click to play it again." : null,
      tabindex: node === record.shown || (isBack && node.parent === record.last) ? 0 : -1,
    };
    const onclick = () => (isBack ? session.redo(node.id) : session.go((now) => now.find(node.id)));
    const number =
      node.number && (isNumbered || node.player === 0) && html("small", {}, `${node.number} `);
    const content = html("span", {}, number, said(node), signsOf(node, review?.mark));
    return button(`ply ${node.id}`, onclick, content, attributes);
  };
  const note = (comment) => proseIn(comment) && html("span", { class: "note" }, proseIn(comment));
  const side = (first, start, nesting) => {
    const items = [];
    let isNumbered = true;
    for (let node = first, depth = start; node; [node] = node.children, depth += 1) {
      const [main, ...others] = node.parent.children;
      const sides = node === main && node !== first && nesting < DEEPEST ? others : [];
      const after = [note(node.comment), ...sides.map((other) => side(other, depth, nesting + 1))];
      items.push(note(node.preface), ply(node, depth, isNumbered, false), ...after);
      isNumbered = after.some(Boolean);
    }
    return html("span", { class: "side" }, spaced(items.filter(Boolean)));
  };
  const items = [note(record.root.comment)];
  let isNumbered = true;
  record.game.forEach((node, depth) => {
    const sides = node.parent.children.slice(1).map((other) => side(other, depth, 1));
    const comment = `${node.preface ?? ""} ${node.comment ?? ""}`;
    const after = [note(comment), betterLine(session, node), ...sides].filter(Boolean);
    items.push(ply(node, depth, isNumbered, true), ...after);
    isNumbered = after.length > 0;
  });
  const undone = record.last.children.map((node) => side(node, record.game.length, 1));
  items.push(undone.length > 0 && html("del", {}, undone));
  return spaced(items.filter(Boolean));
}

/** For the first player, as the graph has it. */
function scoreOf({ review, player }, league) {
  return league.max_payoff === 1
    ? percent((1 + (player ? -review.value : review.value)) / 2)
    : null;
}

/** The review's line, until it is played and so becomes a side line. The saved file has it too. */
function betterLine(session, node) {
  const { mark, line, san_line: labels } = node.review ?? {};
  if (!mark) return null;
  const isPlayed = node.parent.children.some(({ move }) => move === line[0]);
  const onPick = (plies) => session.explore(node.parent.id, line, plies);
  const moves = lineOf(`better ${node.id}`, labels ?? line, node.number, onPick);
  const best = isPlayed ? (labels ?? line)[0] : moves;
  return html(
    "span",
    { class: ["note", "judged", mark] },
    html("b", {}, `${capital(mark)}.`),
    " Best: ",
    best,
  );
}

/** Moves that are not in the record. `onPick` is told how many of them lead to the one clicked. */
export function lineOf(key, labels, number, onPick, from = 0) {
  const numbers = numbersFrom(number, labels.length);
  const step = (label, at) => {
    const text = [numbers[at] && html("small", {}, `${numbers[at]} `), label];
    if (!onPick) return html("span", { class: "step" }, text);
    return button(`${key} ${at}`, () => onPick(at + 1), text, { class: "step", tabindex: -1 });
  };
  return spaced(labels.map(step).slice(from));
}

/** The players with their ranks and clocks, the event and the result, and a file's other games. */
export function heading(session) {
  const { record, league, game, collection } = session;
  const { tags } = record;
  const player = (colour, seat) => {
    const own = record.shown.path.filter(({ player }) => player === seat);
    const clock = own
      .map(({ comment }) => commandIn(comment, "clk"))
      .findLast(Boolean)
      ?.replace(/^0:0?/, "");
    const rank = tags[`${colour}Elo`] ?? tags[`${colour}Rank`];
    const name = tags[colour] && tags[colour] !== "?" ? tags[colour] : colour;
    return html(
      "div",
      { class: ["player", `seat${seat}`], title: colour },
      html("b", {}, name),
      rank !== "?" && html("small", {}, rank),
      clock && html("time", {}, clock),
    );
  };
  const known = [tags.Event, tags.Date, record.ending?.Result].filter(
    (tag) => tag && !tag.startsWith("?"),
  );
  const number = Object.keys(collection?.ids ?? {}).find((at) => collection.ids[at] === game.id);
  const titled = (other, at) => [
    at + 1,
    `${at + 1}. ${playersIn(other).join(" – ") || other.Event || "Game"}`,
  ];
  const onPick = (picked) => session.pickGame(Number(picked));
  return [
    number &&
      menu("games", collection.games.map(titled), number, onPick, {
        "aria-label": "Game of the file",
      }),
    playersIn(tags).length > 0 && league.players.map(player),
    html("p", { class: "quiet" }, known.join(" · ")),
  ];
}

export const hasJustBegun = ({ root }) => !root.isFromFile && root.all.length <= 2;

export function lineTools(session) {
  const { facts, record } = session;
  const earlier = hasJustBegun(record) && session.earlierGames[0];
  if (earlier) return button("earlier", () => session.restore(earlier.id), "Restore the last game");
  if (facts.dealt || !record.fork) return null;
  return [
    button("main", () => session.go(({ fork }) => fork), "Back to the game", { class: "primary" }),
    button("promote", () => session.promote(), "Make this the game"),
    button("delete", () => session.deleteLine(), "Delete", { "aria-label": "Delete this line" }),
  ];
}

/** A note is kept as it is typed. Clocks and arrows in the comment stay as they are. */
export function noteField(session) {
  const { game, record } = session;
  const { id, comment, parent } = record.shown;
  const label = `Note on ${parent ? titleOf(record.shown) : "the start"}`;
  const attributes = {
    "data-key": "note",
    "data-of": `${game.id} ${id}`,
    "aria-label": label,
    placeholder: label,
    rows: 1,
    oninput: ({ target }) => session.annotate(id, `${commandsIn(comment)} ${target.value}`.trim()),
  };
  return html("textarea", attributes, proseIn(comment));
}
