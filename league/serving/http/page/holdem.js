// No-limit hold'em. Its moves name a total for the hand; players speak of this street's amounts.

import { button, html } from "./dom.js";
import { card, felt, folding } from "./tables.js";

const POT_SHARES = { "⅓ pot": 1 / 3, "½ pot": 0.5, "¾ pot": 0.75, Pot: 1 };
const DECK = [..."shdc"].flatMap((suit) => [..."AKQJT98765432"].map((rank) => rank + suit));
const SPOKEN = /^(?:(?:bets?|raises?(?: to)?|to)\s*)?([\d,]+)$/i;
const CALL = /^(check|call)s?\s*([\d,]*)$/i;
const PHRASE = /(?:bets?|raises?(?: to)?|calls?|to)\s+[\d,]*\d\b(?![shdc])|all[ -]?in|[^\s,]+(?:,\d+)*/gi;

const owedBy = ({ view, player }) =>
  Math.min(Math.max(...view.stakes), view.stacks[player]) - view.stakes[player];
const isCard = (move) => DECK.includes(move);
const chips = (amount) => amount.toLocaleString("en");
const cardsOf = (hand) => hand?.match(/../g) ?? [];
const holeCards = (hand) => [0, 1].map((at) => card(cardsOf(hand)[at]));
const verb = ({ stakes, earlier }) => (Math.max(...stakes) === earlier ? "Bet" : "Raise to");

function deck(name, isFree, chosen, onPick) {
  const choice = (one) =>
    button(`${name} ${one}`, () => isFree(one) && onPick(one), card(one), {
      class: "bare",
      "aria-disabled": !isFree(one),
      "aria-pressed": chosen.includes(one),
    });
  return html("div", { class: "deck", role: "group", "aria-label": name }, DECK.map(choice));
}

function handPicker({ facts, drafts, picked, pick, hold }) {
  const onsubmit = (event) => {
    event.preventDefault();
    hold(field.value.trim());
  };
  const field = html("input", {
    value: drafts.hand ?? facts.hand,
    oninput: () => (drafts.hand = field.value),
    placeholder: "AsKd",
    required: "",
    autocapitalize: "off",
    spellcheck: false,
    "aria-label": "Your cards",
    "data-key": "hand",
  });
  const toggle = button("pick", () => pick(picked ? null : []), "Pick cards", {
    type: "button",
    "aria-expanded": Boolean(picked),
  });
  const onPick = (one) => {
    if (picked?.length && picked[0] !== one) hold(picked[0] + one);
    else pick(picked?.length ? [] : [one]);
  };
  const isOpen = picked || (!facts.hand && facts.player !== "chance");
  return [
    html("form", { class: "row holding", onsubmit }, field, toggle),
    isOpen && deck("Your card", (one) => !facts.moves.includes(one), picked ?? [], onPick),
  ];
}

function raiseForm({ facts, drafts, play }) {
  const { raises, stakes, earlier } = facts.view;
  const [least, most] = raises.map((total) => total - earlier);
  const faced = Math.max(...stakes);
  const field = html("input", {
    type: "number",
    min: least,
    max: most,
    value: drafts.amount ?? least,
    required: "",
    "aria-label": "Amount for this street",
    "data-key": "amount",
    oninput: () => (drafts.amount = field.value),
  });
  const sizes = Object.entries(POT_SHARES)
    .map(([name, share]) => [name, faced - earlier + Math.round(2 * faced * share)])
    .filter(([, amount]) => least <= amount && amount < most);
  const shortcuts = [["Least", least], ...sizes, ["All in", most]].map(([name, amount]) =>
    button(name, () => (field.value = drafts.amount = amount), name, { type: "button" }),
  );
  const onsubmit = (event) => {
    event.preventDefault();
    play(`r${field.valueAsNumber + earlier}`, { ifLegal: true });
  };
  const submit = html("button", { class: "primary", "data-key": "raise" }, verb(facts.view));
  const shares = html("div", { class: "row shares" }, shortcuts);
  return html("form", { class: "row raising", onsubmit }, submit, field, shares);
}

export const holdem = {
  ...folding,
  example: "betting, as in r300c/AsKd2c/c",
  moveExample: "bet 450, call, or Qh9s4d",
  picksChance: true,
  handPicker,
  chance: ({ view }) => `Deal the ${view.street}`,
  buttons: ({ legal }) => legal.slice(0, 2).filter((move) => ["f", "c"].includes(move)),
  controls(scene) {
    const { facts, legal } = scene;
    if (!legal.length) return null;
    if (facts.player !== "chance") return facts.view.raises && raiseForm(scene);
    const deal = (one) => scene.play(one, { ifLegal: true });
    return !scene.picked && deck("Board card", (one) => legal.includes(one), [], deal);
  },
  /** Spoken amounts depend on the street, so such moves are played one at a time. */
  split: (text) => (/bet|raise|call|check/i.test(text) ? text.match(PHRASE) : [text]),
  parse(text, facts) {
    const { view } = facts;
    const [, word, amount] = text.match(CALL) ?? [];
    if (word && [0, 1].includes(facts.player)) {
      const owed = owedBy(facts);
      const said = /check/i.test(word) ? 0 : Number(amount.replaceAll(",", "") || owed);
      if (said === owed) return "c";
      throw new Error(owed ? `It is ${chips(owed)} to call.` : "There is nothing to call.");
    }
    if (/^(all[ -]?in|shove|jam)$/i.test(text)) return view.raises ? `r${view.raises[1]}` : "c";
    const spoken = text.match(SPOKEN);
    if (!spoken) return text;
    const total = Number(spoken[1].replaceAll(",", "")) + view.earlier;
    if (!view.raises) throw new Error("No bet or raise is possible now.");
    if (view.raises[0] <= total && total <= view.raises[1]) return `r${total}`;
    const [least, most] = view.raises.map((limit) => chips(limit - view.earlier));
    throw new Error(`${verb(view)} at least ${least} and at most ${most}.`);
  },
  label(move, facts) {
    const { view } = facts;
    if (/^r\d/.test(move)) return `${verb(view)} ${chips(Number(move.slice(1)) - view.earlier)}`;
    if (move !== "c") return move === "f" ? "Fold" : move;
    const owed = owedBy(facts);
    return owed ? `Call ${chips(owed)}` : "Check";
  },
  draw(scene) {
    const { stakes, stacks, earlier } = scene.facts.view;
    const board = scene.facts.moves.filter(isCard).map(card);
    const pot = html("span", { class: "pot" }, `Pot ${chips(stakes[0] + stakes[1])}`);
    const noteOf = (seat) => [
      html("span", {}, `Stack ${chips(stacks[seat] - stakes[seat])}`),
      stakes[seat] > earlier && html("b", {}, `In ${chips(stakes[seat] - earlier)}`),
    ];
    const table = felt(scene, holeCards, [board, pot], noteOf);
    table.classList.add("holdem");
    return table;
  },
};
