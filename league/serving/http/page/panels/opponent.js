// Poker's counter-strategies: the kind of opponent to be advised against, and the league adapting.

import { button, html, menu } from "../dom.js";
import { againstOf } from "../logic/questions.js";
import { hasCounters, kindCounteredBy } from "../logic/sitting.js";
import { amountOf, counted } from "../logic/words.js";

const HABITS = {
  loose: "calls too much",
  tight: "folds too much",
  aggressive: "raises too much",
  passive: "raises too little",
};

const described = (kind) => (HABITS[kind] ? `${kind}: ${HABITS[kind]}` : kind);

export function opponentMenu(session) {
  const { game, league } = session;
  if (game.side !== null || !hasCounters(league)) return null;
  const kinds = Object.keys(league.counters).map((kind) => [kind, described(kind)]);
  const onPick = (kind) => session.change({ against: kind || null });
  const options = [["", "sound, or unknown"], ...kinds];
  return menu("against", options, againstOf(session) ?? "", onPick, { "aria-label": "Opponent" });
}

export function counterWords(league, member) {
  const kind = kindCounteredBy(league, member);
  return (
    kind &&
    html(
      "p",
      { id: "counter", class: "quiet" },
      `This exploits an opponent who is ${kind}${HABITS[kind] ? ` (${HABITS[kind]})` : ""}, and can itself be exploited.`,
    )
  );
}

export function sittingPanel(session) {
  const { game, league, sitting } = session;
  if (!sitting) return null;
  const { hands } = sitting;
  const won = hands.reduce((sum, hand) => sum + hand.won, 0);
  const standing = won ? `${won > 0 ? "up" : "down"} ${amountOf(Math.abs(won), league)}` : "level";
  const adapt = {
    type: "checkbox",
    "data-key": "adapt",
    "data-of": Boolean(game.settings.adapt),
    checked: game.settings.adapt ? "" : null,
    onchange: ({ target }) => session.change({ adapt: target.checked || null }),
  };
  return [
    html("h3", {}, "This sitting"),
    html(
      "div",
      { class: "row" },
      html(
        "span",
        { id: "standing" },
        hands.length
          ? `You are ${standing} after ${counted(hands.length, "hand")}.`
          : "No hand is finished yet.",
      ),
      hands.length > 0 && button("new sitting", () => session.newSitting(), "New sitting"),
    ),
    html("label", {}, html("input", adapt), " The league adapts to my play"),
    html("p", { id: "reading", class: "quiet", role: "status" }, readingWords(game, league)),
  ];
}

function readingWords({ reading, settings }, league) {
  const kind = kindCounteredBy(league, reading?.member);
  if (!settings.adapt) return kind && `It plays out this hand as if you were ${kind}.`;
  if (!reading) return "It will from the next hand.";
  if (!kind) return `It plays you as a stranger. ${reading.reason}`;
  return [html("b", {}, `It takes you for ${described(kind)}.`), ` ${reading.reason}`];
}
