// No-limit hold'em. Its thousands of raises are one slider.

import { html } from "./dom.js";
import { card, felt } from "./tables.js";

const POT_SHARES = { "½ pot": 0.5, Pot: 1 };

const isCard = (move) => /^[2-9TJQKA][cdhs]$/.test(move);
const chips = (amount) => amount.toLocaleString("en");
const holeCards = (hand) => [card(hand?.slice(0, 2)), card(hand?.slice(2))];

function raiseForm({ facts, drafts, play }) {
  const [least, most] = facts.view.raises;
  const faced = Math.max(...facts.view.stakes);
  const choose = (total, source) => {
    drafts.total = total;
    for (const field of fields) if (field !== source) field.value = total;
  };
  const input = (type, label) =>
    html("input", {
      type,
      min: least,
      max: most,
      value: drafts.total ?? least,
      required: "",
      "aria-label": label,
      "data-key": `raise ${type}`,
      oninput: ({ target }) => choose(target.value, target),
    });
  const fields = [input("range", "Raise slider"), input("number", "Total for the hand")];
  const sizes = Object.entries(POT_SHARES)
    .map(([name, share]) => [name, faced + Math.round(2 * faced * share)])
    .filter(([, total]) => least <= total && total < most);
  const shortcuts = [...sizes, ["All in", most]].map(([name, total]) =>
    html("button", { type: "button", "data-key": name, onclick: () => choose(total) }, name),
  );
  const onsubmit = (event) => {
    event.preventDefault();
    play(`r${fields[1].valueAsNumber}`, { ifLegal: true });
  };
  const submit = html("button", { class: "primary", "data-key": "raise" }, "Raise to");
  return html("form", { class: "row raising", onsubmit }, submit, fields[1], fields[0], shortcuts);
}

export const holdem = {
  example: "betting, as in r300c/AsKd2c/c",
  buttons: ({ legal }) => legal.slice(0, 2).filter((move) => move[0] !== "r"),
  controls: (scene) => scene.legal.length > 0 && scene.facts.view.raises && raiseForm(scene),
  label(move, { view, player }) {
    if (/^r\d/.test(move)) return `Raise to ${chips(Number(move.slice(1)))}`;
    if (move !== "c") return move === "f" ? "Fold" : move;
    const owed = Math.min(Math.max(...view.stakes), view.stacks[player]) - view.stakes[player];
    return owed ? `Call ${chips(owed)}` : "Check";
  },
  draw(scene) {
    const { stakes, stacks } = scene.facts.view;
    const board = scene.facts.moves.filter(isCard).map(card);
    const pot = html("span", { class: "pot" }, `Pot ${chips(stakes[0] + stakes[1])}`);
    const noteOf = (seat) => `${chips(stakes[seat])} in, ${chips(stacks[seat] - stakes[seat])} left`;
    const table = felt(scene, holeCards, [board, pot], noteOf);
    table.classList.add("holdem");
    return table;
  },
};
