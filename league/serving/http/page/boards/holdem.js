// No-limit hold'em: the table, a deck to pick cards from, and the amount of a bet.

import { button, byKey, html } from "../dom.js";
import { chips, isCard, raiseVerb } from "../logic/speech.js";
import { card, felt, folding } from "./tables.js";

const POT_SHARES = { "⅓ pot": 1 / 3, "½ pot": 0.5, "¾ pot": 0.75, Pot: 1 };
const DECK = [..."shdc"].flatMap((suit) => [..."AKQJT98765432"].map((rank) => rank + suit));
const WHOSE = { hand: "Your", shown: "Their" };

const cardsOf = (hand) => hand?.match(/../g) ?? [];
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
function handPicker({ key, chosen, onPick }, { facts, picked, pick, place }) {
  const cards = picked?.key === key ? picked.cards : null;
  const field = html("input", {
    value: chosen,
    placeholder: "AsKd",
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
  const isOpen = cards || (!chosen && facts.player !== "chance");
  return [
    html("form", { class: "row holding", onsubmit }, field, toggle),
    isOpen && deck(`${WHOSE[key]} card`, (one) => !taken.includes(one), cards ?? [], onCard),
  ];
}

function raiseForm({ facts, play, place }) {
  const { raises, stakes, earlier } = facts.view;
  const [least, most] = raises.map((total) => total - earlier);
  const faced = Math.max(...stakes);
  const field = html("input", {
    type: "number",
    min: least,
    max: most,
    value: least,
    required: "",
    "aria-label": "Amount for this street",
    "data-key": "amount",
    "data-of": place,
  });
  const sizes = Object.entries(POT_SHARES)
    .map(([name, share]) => [name, faced - earlier + Math.round(2 * faced * share)])
    .filter(([, amount]) => least <= amount && amount < most);
  const shortcuts = [...sizes, ["All in", most]].map(([name, amount]) =>
    button(name, () => (byKey("amount").value = amount), name, { type: "button" }),
  );
  const onsubmit = (event) => {
    event.preventDefault();
    play(`r${byKey("amount").valueAsNumber + earlier}`);
  };
  const submit = html("button", { "data-key": "raise" }, raiseVerb(facts.view));
  const shares = html("div", { class: "row shares" }, shortcuts);
  return html(
    "form",
    { class: "raising", onsubmit },
    html("div", { class: "joined" }, submit, field),
    shares,
  );
}

export const holdem = {
  ...folding,
  example: "betting, as in r300c/AsKd2c/c or raise to 300 call",
  moveExample: "bet 450, Qh9s4d",
  picksChance: true,
  handPicker,
  chance: ({ view }) => `Deal the ${view.street}`,
  buttons: ({ legal }) => legal.slice(0, 2).filter((move) => ["f", "c"].includes(move)),
  controls(scene) {
    const { facts, legal } = scene;
    if (!legal.length) return null;
    if (facts.player !== "chance") return facts.view.raises && raiseForm(scene);
    return !scene.picked && deck("Board card", (one) => legal.includes(one), [], scene.play);
  },
  draw(scene) {
    const { stakes, stacks, earlier } = scene.facts.view;
    const board = scene.facts.moves.filter(isCard).map(card);
    const pot = html("span", { class: "pot" }, `Pot ${chips(stakes[0] + stakes[1])}`);
    const noteOf = (seat) => [
      stakes[seat] < stacks[seat]
        ? html("span", {}, `Stack ${chips(stacks[seat] - stakes[seat])}`)
        : html("b", {}, "All in"),
      stakes[seat] > earlier && html("b", {}, `Bet ${chips(stakes[seat] - earlier)}`),
    ];
    const table = felt(scene, holeCards, [board, pot], noteOf);
    table.classList.add("holdem");
    return table;
  },
};
