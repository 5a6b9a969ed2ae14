// Does random things on the page, and prints what it shows after each, as a line of JSON.

import { load, newTab, settled } from "./headless.mjs";

const [url, league, seed, steps, text] = process.argv.slice(2);
let state = Number(seed) + 1;
Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;
const any = (items) => items[Math.floor(Math.random() * items.length)];

const tab = newTab(`#league=${league}`);
let session = await load(url, tab);
if (text) await session.load({ text });

const anyNode = () => any(session.record.root.all);
const anyMove = () => any(session.facts.legal_moves.slice(0, 4)); // Few, so that lines meet.
const ACTIONS = {
  move: () => session.play(anyMove()),
  moves: () => Promise.all([session.play(anyMove()), session.play(any(session.facts.legal_moves))]),
  nonsense: async () => {
    await session.say(`${anyMove()} zz9`);
    session.errors.pop();
  },
  undo: () => session.undo(),
  redo: () => session.redo(any(session.record.last.all).id),
  back: () => session.go(({ shown }) => shown.parent),
  forward: () => session.go(({ next }) => next),
  end: () => session.go(({ last }) => last),
  jump: () => session.go(anyNode),
  promote: () => session.promote(),
  delete: () => session.deleteLine(),
  note: () => session.annotate(session.record.shown.id, `Note [${state}] \\ <b> é`),
  review: () => session.record.game.length && session.review(),
  hurried: () =>
    session.record.game.length && Promise.all([session.review(), session.play(anyMove())]),
  better() {
    const node = any(session.record.game.filter(({ review }) => review?.mark));
    return node && session.explore(node.parent.id, node.review.line, 1);
  },
  mode: () => session.takeSide(any([null, null, 0, 1])),
  level: () => session.change({ simulations: any([2, 3]) }),
  reload: async () => (session = await load(url, tab)),
  async elsewhere() {
    const { id } = session.game;
    if (session.record.isEmpty) return;
    await session.restart();
    await settled(session);
    await session.play(anyMove());
    await settled(session);
    session = await load(url, tab);
    await session.restore(id);
  },
};
const names = [...Object.keys(ACTIONS), ...Array(7).fill("move"), "back", "end", "end", "undo"];

async function report(action, isSaved) {
  const { record, facts, game, errors } = await settled(session);
  const line = (node) => node.moves.join(" ");
  const nodes = record.root.all.map((node) => ({
    line: line(node),
    comment: node.comment ?? "",
    isTakenBack: record.isTakenBack(node),
  }));
  const marks = record.game.map(({ review }) => review && [review.mark, review.line.join(" ")]);
  const shown = { shown: facts.moves.join(" "), game: line(record.last), nodes, marks };
  const seen = { action, errors, ...shown, side: game.side, rows: facts.view.rows };
  if (isSaved) {
    const linked = await load(url, newTab(tab.location.hash.replace(/&side=\d/, "")));
    seen.linked = [linked.facts.moves.join(" "), line(linked.record.last)];
    seen.saved = await session.save();
  }
  console.log(JSON.stringify(seen));
}

await report("open", true);
for (let step = 1; step <= steps; step += 1) {
  const action = any(names);
  await ACTIONS[action]();
  await report(action, step % 6 === 0);
}
