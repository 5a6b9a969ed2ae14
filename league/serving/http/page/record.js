// The game so far: its moves with their side lines, and the graph of a review.

import { html, signed, svg } from "./dom.js";

const GLYPHS = { blunder: "??", mistake: "?", inaccuracy: "?!" };
const PLURALS = { blunder: "Blunders", mistake: "Mistakes", inaccuracy: "Inaccuracies" };
const [WIDTH, HEIGHT] = [560, 96];

const spaced = (items) => items.flatMap((item, at) => (at ? [" ", item] : [item]));
const titleOf = ({ entry }) => `${entry.number ?? ""} ${entry.label}`.trim();

export function moveList(session, { narrate = (label) => label }) {
  const { facts, root } = session;
  if (facts.dealt) {
    const plain = ({ label, player }, at) =>
      html("span", { class: `ply by${player}` }, narrate(label, facts.moves[at - 1]));
    return spaced(facts.history.map(plain));
  }
  const button = (node, depth, isNumbered) => {
    const { number, label, player } = node.entry;
    const mark = node.review?.mark;
    const attributes = {
      class: ["ply", `by${player}`, mark],
      "data-key": `ply ${depth} ${node.move}`,
      "data-count": number || session.league.hidden_information ? null : depth + 1,
      "aria-current": node === session.node,
      title: mark,
      tabindex: node === session.node ? 0 : -1,
      onclick: () => session.go(() => node),
    };
    const shown = number && (isNumbered || player === 0) && html("small", {}, `${number} `);
    return html("button", attributes, shown, narrate(label, node.parent.move), GLYPHS[mark]);
  };
  const line = (first, start) => {
    const items = [];
    let isNumbered = true;
    for (let node = first, depth = start; node; [node] = node.children, depth += 1) {
      items.push(button(node, depth, isNumbered));
      const [main, ...others] = node.parent.children;
      const sides = main === node ? others : [];
      items.push(...sides.map((side) => html("span", { class: "side" }, line(side, depth))));
      isNumbered = sides.length > 0;
    }
    return spaced(items);
  };
  return line(root.children[0], 0);
}

export function reviewOf(session) {
  const nodes = session.root.end.path.filter((node) => node.review);
  if (!nodes.length) return null;
  return [graph(session, nodes), verdict(session), tally(session, nodes)];
}

/** The value after each move, for the first player. */
function graph(session, nodes) {
  const { players, max_payoff: largest } = session.league;
  const step = WIDTH / nodes.length;
  const heightOf = (value, player) => (HEIGHT / 2) * (1 - ((player ? -0.9 : 0.9) * value) / largest);
  const points = nodes.map(({ review }, at) => [
    (at + 0.5) * step,
    heightOf(review.value, review.player),
  ]);
  const outline = [[0, points[0][1]], ...points, [WIDTH, points.at(-1)[1]]].join(" ");
  const column = (node, at) =>
    svg(
      "rect",
      {
        x: at * step,
        width: step,
        height: HEIGHT,
        class: [node === session.node && "now"],
        onclick: () => session.go(() => node),
      },
      svg("title", {}, `${titleOf(node)}: ${signed(node.review.value)} for the mover`),
    );
  const dot = ({ review }, at) =>
    review.mark && svg("circle", { cx: points[at][0], cy: points[at][1], r: 4.5, class: review.mark });
  return html(
    "figure",
    { id: "graph" },
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "The value after each move" },
      svg("polygon", { points: `0,${HEIGHT / 2} ${outline} ${WIDTH},${HEIGHT / 2}` }),
      svg("path", { d: `M0 ${HEIGHT / 2}H${WIDTH}` }),
      svg("polyline", { points: outline }),
      nodes.map(dot),
      nodes.map(column),
    ),
    html("figcaption", { class: "quiet" }, `Up: ${players[0]} is ahead. Down: ${players[1]} is.`),
  );
}

function verdict(session) {
  const { node } = session;
  if (!node.review) return html("p", { id: "verdict" }, "\u00a0");
  const { mark, move, best, best_san: san, loss } = node.review;
  if (move === best) return html("p", { id: "verdict" }, `${titleOf(node)} loses nothing.`);
  const tryBest = async () => (await session.go(() => node.parent)) && session.play(best);
  const kind = mark ? ` is ${mark === "inaccuracy" ? "an" : "a"} ${mark}: it` : "";
  return html(
    "p",
    { id: "verdict" },
    html("b", { class: [mark] }, titleOf(node)),
    `${kind} loses ${loss.toFixed(2)} against `,
    html("button", { class: "move link", "data-key": "better", onclick: tryBest }, san ?? best),
  );
}

function tally({ league, root }, nodes) {
  const count = (seat, mark) =>
    nodes.filter(({ review }) => review.player === seat && review.mark === mark).length;
  const marks = Object.keys(GLYPHS);
  const row = (name, seat) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, name, root.record?.players && `: ${root.record.players[seat]}`),
      marks.map((mark) => html("td", {}, count(seat, mark))),
    );
  const heads = marks.map((mark) => html("th", { scope: "col", class: mark }, PLURALS[mark]));
  return html(
    "table",
    { class: "tally" },
    html("thead", {}, html("tr", {}, html("td"), heads)),
    html("tbody", {}, league.players.map(row)),
  );
}

export function download(text, name) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
