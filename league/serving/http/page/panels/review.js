// The game's review: a graph, what the move shown lost, and each player's errors.

import { button, html, menu, svg } from "../dom.js";
import { reviewBudgets } from "../logic/questions.js";
import { chips } from "../logic/speech.js";
import { MARK_SIGNS, worth } from "../logic/words.js";
import { titleOf } from "./moves.js";

const PLURALS = { blunder: "Blunders", mistake: "Mistakes", inaccuracy: "Inaccuracies" };
const [WIDTH, HEIGHT] = [320, 84];
const USUAL = "usual"; // The service fits the budget to the game.

export function reviewPanel(session) {
  const { game } = session.record;
  if (session.facts.is_hidden || !game.length) return null;
  const reviewed = game.filter((node) => node.review);
  // A saved file keeps only the marked moves of its review, which make no graph.
  const hasGraph = reviewed.some(({ review }) => !review.mark) || reviewed.length === game.length;
  return [
    hasGraph && graph(session, game),
    reviewed.length > 0 && [verdict(session), tally(session, reviewed)],
    controls(
      session,
      hasGraph,
      game.some(({ review, move, player }) => !review && move !== "--" && player !== "chance"),
    ),
  ];
}

function controls(session, hasGraph, isBehind) {
  const { isReviewing, game } = session;
  const budgets = reviewBudgets(session);
  const words = isReviewing ? "Reviewing…" : hasGraph ? "Review again" : "Review the game";
  const depths = [USUAL, ...budgets.map((budget) => [budget, chips(budget)])];
  const chosen = budgets.includes(game.settings.depth) ? game.settings.depth : USUAL;
  const onPick = (depth) => session.change({ depth: Number(depth) || null });
  return html(
    "div",
    { class: "row" },
    (isBehind || isReviewing) &&
      button("review", () => isReviewing || session.review(), words, {
        "aria-disabled": isReviewing,
      }),
    budgets.length > 0 &&
      html(
        "label",
        { title: "Simulations for each move" },
        "Depth ",
        menu("depth", depths, chosen, onPick),
      ),
  );
}

/** The value after each move, for the first player, whose colour fills it from below. */
function graph(session, game) {
  const { league, record } = session;
  const step = WIDTH / game.length;
  const ahead = ({ review, player }) => (player ? -review.value : review.value);
  const points = game.flatMap((node, at) =>
    node.review
      ? [
          [
            (at + 1) * step - step / 2,
            (HEIGHT / 2) * (1 - (0.9 * ahead(node)) / league.max_payoff),
            node,
          ],
        ]
      : [],
  );
  const right = points.at(-1)[0] + step / 2;
  const outline = [
    [0, points[0][1]],
    ...points.map(([x, y]) => [x, y]),
    [right, points.at(-1)[1]],
  ].join(" ");
  const column = ([x, , node]) =>
    svg(
      "rect",
      {
        x: x - step / 2,
        width: step,
        height: HEIGHT,
        class: "column",
        onclick: () => session.go((now) => now.find(node.id)),
      },
      svg("title", {}, `${titleOf(node)}: ${worth(ahead(node), league)} for ${league.players[0]}`),
    );
  const dot = ([cx, cy, { review }]) =>
    review.mark && svg("circle", { cx, cy, r: 4, class: review.mark });
  const now = points.find(([, , node]) => node === (record.fork ?? record.shown));
  return svg(
    "svg",
    {
      id: "graph",
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": "Who is ahead after each move",
    },
    svg("polygon", { class: "seat1", points: `0,0 ${outline} ${right},0` }),
    svg("polygon", { class: "seat0", points: `0,${HEIGHT} ${outline} ${right},${HEIGHT}` }),
    svg("path", { class: "even", d: `M0 ${HEIGHT / 2}H${WIDTH}` }),
    svg("path", { class: "now", d: now ? `M${now[0]} 0V${HEIGHT}` : "" }),
    points.map(dot),
    points.map(column),
  );
}

function verdict(session) {
  const { league, record } = session;
  const node = record.shown;
  const said = (...words) => html("p", { id: "verdict" }, words);
  if (record.fork) return null; // The side line's buttons take its room.
  if (!node.review) return said("\u00a0");
  const { mark, value, best_value: best, line, san_line: labels } = node.review;
  const [before, after] = [worth(best, league), worth(value, league)];
  const title = html("b", { class: [mark] }, titleOf(node), MARK_SIGNS[mark]);
  if (line[0] === node.move) return said(title, " was best.");
  const onclick = () => session.explore(node.parent.id, line, 1);
  const better = button("better", onclick, (labels ?? line)[0], { class: "move link" });
  if (before === after) return said(title, " is as good as ", better);
  return said(
    title,
    ` leaves ${league.players[node.player]} ${after}; `,
    better,
    ` keeps ${before}.`,
  );
}

/** A click on a count goes to the next such move. */
function tally(session, nodes) {
  const { league, record } = session;
  const cell = (seat, mark) => {
    const found = nodes.filter(({ review, player }) => player === seat && review.mark === mark);
    const next = found.find((node) => node.path.length > record.shown.path.length) ?? found[0];
    const attributes = {
      class: ["move", mark],
      "aria-label": `${league.players[seat]}'s next ${mark}`,
    };
    const onclick = () => session.go((now) => now.find(next.id));
    return html("td", {}, next ? button(`${mark} ${seat}`, onclick, found.length, attributes) : 0);
  };
  const marks = Object.keys(PLURALS);
  const row = (name, seat) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, name),
      marks.map((mark) => cell(seat, mark)),
    );
  const heads = marks.map((mark) => html("th", { scope: "col" }, PLURALS[mark]));
  return html(
    "table",
    { class: "tally" },
    html("thead", {}, html("tr", {}, html("td"), heads)),
    html("tbody", {}, league.players.map(row)),
  );
}
