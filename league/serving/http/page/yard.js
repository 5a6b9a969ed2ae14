// Scotland Yard: the map with its pieces and the belief, and Mr X's log of rounds.

import { html, percent, range, svg } from "./dom.js";

const RADIUS = 13; // Of a station, in the map's units, which are about pixels.
const LIKELIEST = 6;

const capital = (word) => word[0].toUpperCase() + word.slice(1);
const destination = (move) => Number(move.split("-")[1]);

function label(move) {
  const [ticket, station] = move.split("-");
  if (ticket === "start") return `Start at ${station}`;
  if (station) return `${capital(ticket)} to ${station}`;
  return { double: "Double move", caught: "Caught", pass: "Pass" }[move] ?? capital(move);
}

function map(scene) {
  const { facts, legal, picked, hands, belief, advice, drafts } = scene;
  const { places, links, size, detectives, suspects, turn } = facts.view;
  const line = (pair) => `M${pair.map((station) => places[station - 1]).join("L")}`;
  const likeliest = Math.max(...Object.values(belief ?? {}));
  const station = ([x, y], at) => {
    const number = at + 1;
    const rides = legal.filter((move) => destination(move) === number);
    const detective = detectives.indexOf(number) + 1;
    const isFugitive = Number(hands[0]) === number;
    const isMover = !facts.finished && (turn ? detective === turn : isFugitive);
    const share = belief?.[number];
    const classes = [
      "station",
      suspects.includes(number) && "suspect",
      rides.length && "reachable",
      (destination(advice?.move ?? "") === number || picked === number) && "best",
      detective && "detective",
      isFugitive && "fugitive",
      isMover && "mover",
    ];
    const onclick = () =>
      rides.length === 1
        ? scene.play(rides[0], { ifLegal: true })
        : scene.pick(rides.length ? number : null, rides.length && `move ${rides[0]}`);
    const piece = isFugitive ? "X" : detective && `D${detective}`;
    return svg(
      "g",
      { class: classes, transform: `translate(${x} ${y})`, "data-station": number, onclick },
      svg("title", {}, `Station ${number}${share ? `: Mr X is here at ${percent(share)}` : ""}`),
      share && svg("circle", { class: "belief", r: RADIUS + 2 + 14 * Math.sqrt(share / likeliest) }),
      svg("circle", { class: "stop", r: piece ? RADIUS + 2 : RADIUS }),
      svg("text", {}, piece || number),
    );
  };
  const routes = Object.entries(links).map(([transport, pairs]) =>
    svg("path", { class: ["route", transport], d: pairs.map(line).join("") }),
  );
  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${size.join(" ")}`, role: "img", "aria-label": facts.board, "--width": size[0] },
    routes.reverse(),
    places.map(station),
  );
  const onscroll = ({ target }) => {
    if (target.isConnected) drafts.scroll = [target.scrollLeft, target.scrollTop];
  };
  return html("div", { class: "map scroll", onscroll }, drawing);
}

function log({ log: moves, rounds, reveals }) {
  const round = (at) => {
    const [ticket, station] = moves[at]?.split("-") ?? [];
    const isReveal = reveals.includes(at + 1);
    const title = [`Round ${at + 1}`, isReveal && "Mr X shows himself", ticket && label(moves[at])];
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
  const count = `${suspects.length} station${suspects.length === 1 ? "" : "s"}`;
  const likeliest = places.length ? `, most likely ${places.join(", ")}` : "";
  const words = `The detectives know that Mr X is at one of ${count}, in pink${likeliest}. ${shown}`;
  return html("p", { id: "belief", class: "quiet" }, words);
}

export const yard = {
  example: "public moves, as in taxi bus-12",
  handTitle: "You stand at",
  label,
  /** It takes the words of its own buttons too. */
  parse: (text) => text.replace(/(\w+) (?:to|at) (\d+)/gi, "$1-$2").replace(/double move/gi, "double"),
  chance: () => "The detectives are being placed",
  mover: ({ view }) => view.turn > 0 && `detective ${view.turn}`,
  ending: ({ moves }) => (moves.at(-1) === "caught" ? ": Mr X is caught" : ""),
  /** Where Mr X surfaces and the person is not he, a station is clicked before its ticket. */
  buttons({ legal, picked }) {
    if (picked) return legal.filter((move) => destination(move) === picked);
    return legal.length > 24 ? legal.filter((move) => !destination(move)) : legal;
  },
  controls: (scene) => html("div", { class: "ledger" }, whereabouts(scene), pieces(scene)),
  draw: (scene) => html("div", { class: "board yard" }, log(scene.facts.view), map(scene)),
  /** On a narrow screen the map scrolls, and starts at the mover. */
  drawn({ drafts }) {
    const frame = document.querySelector(".map");
    const target = frame.querySelector(".mover") ?? frame.querySelector(".fugitive, .suspect");
    const [inner, outer] = [target ?? frame, frame].map((part) => part.getBoundingClientRect());
    const centred = [inner.x - outer.x - outer.width / 2, inner.y - outer.y - outer.height / 2];
    frame.scrollTo(...(drafts.scroll ?? centred));
  },
};
