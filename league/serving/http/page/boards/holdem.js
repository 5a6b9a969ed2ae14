// No-limit hold'em: the table, a deck to pick cards from, and the amount of a bet.

import { button, byKey, html } from "../dom.js";
import {
  bb,
  bigBlinds,
  cardsOf,
  DECK,
  isCard,
  potIn,
  raiseSizes,
  raiseVerb,
} from "../logic/holdem.js";
import { card, felt, folding } from "./tables.js";

const WHOSE = { hand: "Your", shown: "Their" };

const holeCards = (hand) => [0, 1].map((at) => card(cardsOf(hand)[at]));

function deck(name, isFree, chosen, onPick) {
  const choice = (one) =>
    button(`${name} ${one}`, () => isFree(one) && onPick(one), card(one), {
      class: "bare",
      "aria-disabled": !isFree(one),
      "aria-pressed": chosen.includes(one),
    });
  return html("div", { class: "deck", role: "group", "aria-label": name }, DECK.map(choice));
}

/** While a deck is open, `picked` is {key, cards}. */
function handPicker({ key, chosen, onPick }, { facts, league, picked, pick, place }) {
  const cards = picked?.key === key ? picked.cards : null;
  const field = html("input", {
    value: chosen,
    placeholder: key === "hand" ? "AsKd, AKs" : "AsKd",
    required: "",
    autocapitalize: "off",
    spellcheck: false,
    "aria-label": `${WHOSE[key]} cards`,
    "data-key": key,
    "data-of": place,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    onPick(byKey(key).value.trim());
  };
  const toggle = button(
    `pick ${key}`,
    () => pick(cards ? null : { key, cards: [] }),
    "Pick cards",
    {
      type: "button",
      "aria-expanded": Boolean(cards),
    },
  );
  const onCard = (one) => {
    if (cards?.length && cards[0] !== one) onPick(cards[0] + one);
    else pick({ key, cards: cards?.length ? [] : [one] });
  };
  const taken = [...facts.moves, ...(key === "shown" ? cardsOf(facts.hand) : [])];
  // A range can be studied with no hand, and its chart offers each.
  const isWanted = key === "shown" || (!league.stacks && facts.player !== "chance");
  const isOpen = cards || (!chosen && isWanted);
  return [
    html("form", { class: "row holding", onsubmit }, field, toggle),
    isOpen && deck(`${WHOSE[key]} card`, (one) => !taken.includes(one), cards ?? [], onCard),
  ];
}

function raiseForm({ facts: { view }, play, place }) {
  const amountOf = (total) => bigBlinds(total - view.earlier, view);
  const { shortcuts, usual } = raiseSizes(view);
  const field = html("input", {
    type: "number",
    step: "any",
    min: amountOf(view.raises[0]),
    max: amountOf(view.raises[1]),
    value: amountOf(usual),
    required: "",
    "aria-label": "Big blinds for this street",
    "data-key": "amount",
    "data-of": place,
  });
  const shortcut = ([name, total]) =>
    button(name, () => (byKey("amount").value = amountOf(total)), name, { type: "button" });
  const onsubmit = (event) => {
    event.preventDefault();
    play(`r${Math.round(byKey("amount").valueAsNumber * view.big_blind) + view.earlier}`);
  };
  const submit = html("button", { "data-key": "raise" }, raiseVerb(view));
  return html(
    "form",
    { class: "raising", onsubmit },
    html("div", { class: "joined" }, submit, field, html("span", { class: "unit" }, "bb")),
    html("div", { class: "row shares" }, shortcuts.map(shortcut)),
  );
}

export const holdem = {
  ...folding,
  example: "betting, as in raise to 2.5 call AsKd2c, or ACPC's r250c/AsKd2c",
  moveExample: "bet 4.5, Qh9s4d",
  picksChance: true,
  handPicker,
  chance: ({ view }) => `Deal the ${view.street}`,
  showdown: ({ view }) => `A showdown for a pot of ${bb(2 * Math.min(...view.stakes), view)}`,
  buttons: ({ legal }) => legal.slice(0, 2).filter((move) => ["f", "c"].includes(move)),
  controls(scene) {
    const { facts, legal } = scene;
    if (!legal.length) return null;
    if (facts.player !== "chance") return facts.view.raises && raiseForm(scene);
    return !scene.picked && deck("Board card", (one) => legal.includes(one), [], scene.play);
  },
  draw(scene) {
    const { view } = scene.facts;
    const { stakes, stacks, earlier } = view;
    const board = scene.facts.moves.filter(isCard).map(card);
    const pot = html("span", { class: "pot" }, `Pot ${bb(potIn(view), view)}`);
    const amount = (chips) => html("span", { class: "amount" }, bb(chips, view));
    const noteOf = (seat) => [
      stakes[seat] < stacks[seat]
        ? html("span", {}, "Stack ", amount(stacks[seat] - stakes[seat]))
        : html("b", {}, "All in"),
      stakes[seat] > earlier && html("b", {}, "Bet ", amount(stakes[seat] - earlier)),
    ];
    const table = felt(scene, holeCards, [board, pot], noteOf);
    table.classList.add("holdem");
    return table;
  },
};
