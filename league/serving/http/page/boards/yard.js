// Scotland Yard: the map with its pieces and the belief, and Mr X's log of rounds.

import { button, html, range, svg } from "../dom.js";
import { destination, labelOf } from "../logic/speech.js";
import { percent } from "../logic/words.js";

const RADIUS = 13; // Of a station, in the map's units, which are about pixels.
const LIKELIEST = 6;
const LEAST_ZOOMED = 600; // A narrower map is legible whole.
const NARROW = matchMedia("(max-width: 860px)");

let wantsZoom = null; // Until the person chooses, a narrow screen is zoomed in.
let target = null; // The station to scroll to, once the map is drawn.

const canZoom = ({ view }) => view.size[0] >= LEAST_ZOOMED;
const isZoomed = () => wantsZoom ?? NARROW.matches;

function station(scene, number, isOverview) {
  const { facts, legal, picked, hands, belief, advice } = scene;
  const { places, detectives, suspects, turn } = facts.view;
  const rides = legal.filter((move) => destination(move) === number);
  const detective = detectives.indexOf(number) + 1;
  const isFugitive = Number(hands[0]) === number;
  const isMover = !facts.finished && (turn ? detective === turn : isFugitive);
  const share = belief?.[number];
  const canStand = !facts.hand && scene.seat === 0 && facts.seat_hands.includes(String(number));
  const classes = [
    "station",
    suspects.includes(number) && "suspect",
    (canStand || rides.length) && "reachable",
    (destination(advice?.move ?? "") === number || picked === number) && "best",
    detective && "detective",
    isFugitive && "fugitive",
    isMover && "mover",
  ];
  const onclick = () => {
    if (isOverview && NARROW.matches) zoom(scene, number);
    else if (canStand) scene.hold(String(number));
    else if (rides.length === 1) scene.play(rides[0]);
    else scene.pick(rides.length ? number : null, rides.length && `move ${rides[0]}`);
  };
  const piece = detective ? `D${detective}` : isFugitive && "X";
  const halo = share && RADIUS + 2 + 14 * Math.sqrt(share / Math.max(...Object.values(belief)));
  return svg(
    "g",
    {
      class: classes,
      transform: `translate(${places[number - 1]})`,
      "data-station": number,
      onclick,
    },
    svg("title", {}, `Station ${number}${share ? `: Mr X is here at ${percent(share)}` : ""}`),
    halo && svg("circle", { class: "belief", r: halo }),
    svg(
      "g",
      { class: [piece && "token"] },
      svg("circle", { class: "stop", r: piece ? RADIUS + 2 : RADIUS }),
      svg("text", {}, piece || number),
      detective > 0 &&
        isFugitive &&
        svg("g", { class: "captive" }, svg("circle", { r: 11 }), svg("text", {}, "X")),
    ),
  );
}

function zoom({ picked, pick }, number = 0) {
  [wantsZoom, target] = [!isZoomed(), number];
  pick(picked);
}

function map(scene) {
  const { facts, hands } = scene;
  const { places, links, size, detectives } = facts.view;
  const line = (pair) => `M${pair.map((number) => places[number - 1]).join("L")}`;
  const routes = Object.entries(links).map(([transport, pairs]) =>
    svg("path", { class: ["route", transport], d: pairs.map(line).join("") }),
  );
  // Pieces come last, so that nothing covers them.
  const isPiece = (number) => detectives.includes(number) || Number(hands[0]) === number;
  const numbers = places.map((_, at) => at + 1).sort((a, b) => isPiece(a) - isPiece(b));
  const drawing = svg(
    "svg",
    {
      viewBox: `0 0 ${size.join(" ")}`,
      role: "img",
      "aria-label": facts.board,
      "--width": size[0],
    },
    routes.reverse(),
    numbers.map((number) => station(scene, number, canZoom(facts) && !isZoomed())),
  );
  const classes = ["map", "scroll", canZoom(facts) && (isZoomed() ? "zoomed" : "whole")];
  return html("div", { class: classes }, drawing);
}

function log(facts) {
  const { log: moves, rounds, reveals } = facts.view;
  const round = (at) => {
    const [ticket, station] = moves[at]?.split("-") ?? [];
    const isReveal = reveals.includes(at + 1);
    const title = [
      `Round ${at + 1}`,
      isReveal && "Mr X shows himself",
      ticket && labelOf(moves[at], facts),
    ];
    const classes = [ticket, isReveal && "reveal", at === moves.length && "next"];
    return html(
      "li",
      { class: classes, title: title.filter(Boolean).join(": ") },
      html("small", {}, at + 1),
      station ?? (ticket === "black" ? "?" : ticket?.[0].toUpperCase()),
    );
  };
  return html("ol", { class: "log", "aria-label": "Mr X's moves" }, range(rounds).map(round));
}

function pieces({ facts, hands }) {
  const { detectives, tickets, turn } = facts.view;
  const kinds = Object.keys(tickets[0]);
  const row = (held, at) =>
    html(
      "tr",
      { class: [at === turn && !facts.finished && "mover"] },
      html("th", { scope: "row" }, at ? `Detective ${at}` : "Mr X"),
      html("td", {}, (at ? detectives[at - 1] : hands[0]) || "?"),
      kinds.map((kind) => html("td", {}, held[kind])),
    );
  const heads = kinds.map((kind) => html("th", { scope: "col", class: `key ${kind}` }, kind));
  return html(
    "table",
    { class: "pieces" },
    html("thead", {}, html("tr", {}, html("td"), html("th", { scope: "col" }, "at"), heads)),
    html("tbody", {}, tickets.map(row)),
  );
}

function whereabouts({ facts, belief }) {
  const { suspects, reveals } = facts.view;
  const places = Object.entries(belief ?? {})
    .sort(([, a], [, b]) => b - a)
    .slice(0, LIKELIEST)
    .map(([station, share]) => `${station} (${percent(share)})`);
  const shown = reveals.length ? `He shows himself in rounds ${reveals.join(", ")}.` : "";
  const likeliest = places.length ? `, most likely ${places.join(", ")}` : "";
  const where =
    suspects.length === 1 ? suspects[0] : `one of ${suspects.length} stations, in pink${likeliest}`;
  const words = `The detectives know that Mr X is at ${where}. ${shown}`;
  return html("p", { id: "belief", class: "quiet" }, words);
}

export const yard = {
  example: "public moves, as in taxi bus-12",
  handTitle: "You stand at",
  shownTitle: "Mr X stood at",
  chance: () => "The detectives are being placed",
  mover: ({ view }) => view.turn > 0 && `detective ${view.turn}`,
  ending: ({ result, moves }) =>
    moves.at(-1) === "caught" ? ": Mr X is caught" : result > 0 ? ": Mr X escapes" : "",
  /** Where Mr X surfaces and the person is not he, a station is clicked before its ticket. */
  buttons({ legal, picked }) {
    if (picked) return legal.filter((move) => destination(move) === picked);
    return legal.length > 24 ? legal.filter((move) => !destination(move)) : legal;
  },
  ledger: (scene) => [log(scene.facts), !scene.facts.finished && whereabouts(scene), pieces(scene)],
  draw: (scene) =>
    html(
      "div",
      { class: "board yard" },
      map(scene),
      canZoom(scene.facts) &&
        button("zoom", () => zoom(scene), isZoomed() ? "Whole map" : "Zoom in", { class: "zoom" }),
    ),
  /** A map that is larger than its frame follows the mover. */
  drawn({ isNew }) {
    if (!isNew && target === null) return;
    const frame = document.querySelector(".map");
    const choices = [`[data-station="${target}"]`, ".mover", ".fugitive", ".suspect", "svg"];
    const found = choices.map((choice) => frame.querySelector(choice)).find(Boolean);
    const [inner, outer] = [found, frame].map((part) => part.getBoundingClientRect());
    const centre = ({ x, y, width, height }) => [x + width / 2, y + height / 2];
    frame.scrollBy(...centre(inner).map((at, axis) => at - centre(outer)[axis]));
    target = null;
  },
};
