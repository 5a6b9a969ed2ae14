// The game record: a tree of moves with a main line, tags, comments and a review. The board, the
// list, the graph, the link and the saved file are all drawn from it.
//
// The game runs from `root` to `last` through first children. Whatever follows `last` was taken
// back, and any other branch is a side line. Only `play` at the game's end, `undo`, `redo` and
// `promote` change which line is the game, and none of them drops a move of it.

const VERSION = 1;
const SAVED = ["move", "comment", "preface", "glyphs", "properties", "unplayable"];
const REVIEW_PLIES = 8;

export class Node {
  id = 0;
  parent = null;
  children = [];
  // A move has `move`, `player`, `label` and perhaps `number`. Any node may have a file's notes,
  // as SAVED names them, and:
  //   review      {mark, value, best_value, line, san_line}, which counts while it is in the game
  //   isFromFile  Undo steps over it, and never takes it back
  //   ending      {Result, Termination}: the file's game ended here
  //   isClaimed   a draw was claimed here
  //   isFinal     the rules end the game here
  //   isForced    the page played it for the person, who had no choice
  //   hands       what the person holds from here on; see draft.js
  //   shownHand   what the opponent showed down
  //   dealt       {hand, plies}: in a dealt game, the person's hand and the public moves so far

  constructor(fields = {}) {
    Object.assign(this, fields);
  }

  /** The nodes from the first move to this one. */
  get path() {
    const nodes = [];
    for (let node = this; node.parent; node = node.parent) nodes.push(node);
    return nodes.reverse();
  }

  get moves() {
    return this.path.map(({ move }) => move);
  }

  /** Where this node's line ends. */
  get end() {
    let node = this;
    while (node.children.length) [node] = node.children;
    return node;
  }

  /** This node and all below it, each after its parent and its elder siblings. */
  get all() {
    const nodes = [this];
    for (const node of nodes) nodes.push(...node.children);
    return nodes;
  }
}

export class Record {
  position = null; // Where the game begins, if not at the usual start.
  tags = {};
  header = null; // The SGF before the first move.
  root = new Node();
  last = this.root;
  shown = this.root;
  #nextId = 1;

  /** From the service's reading of a file. Its result belongs to the move at which it ended. */
  static fromFile({ nodes, tags: { Result, Termination, ...tags }, ...start }) {
    const rows = nodes.map((row, id) => ({ ...row, id, isFromFile: true }));
    const record = Record.fromJSON({ version: VERSION, ...start, tags, rows, nextId: rows.length });
    record.shown = record.last = record.root.end;
    if (Result || Termination) record.last.ending = { Result, Termination };
    return record;
  }

  static fromJSON({ version, position, tags, header, rows, last = 0, shown = 0, nextId }) {
    if (version !== VERSION)
      throw new Error("This game was stored by another version of the page.");
    const nodes = new Map();
    for (const row of rows) {
      const node = new Node({ ...row, parent: nodes.get(row.parent) ?? null });
      node.parent?.children.push(node);
      nodes.set(node.id, node);
    }
    const places = { root: nodes.get(0), last: nodes.get(last), shown: nodes.get(shown) };
    const record = Object.assign(new Record(), { position, tags: { ...tags }, header }, places);
    record.#nextId = nextId;
    return record;
  }

  toJSON() {
    const { position, tags, header, root, last, shown } = this;
    const rows = root.all.map(({ children, parent, ...row }) => ({ ...row, parent: parent?.id }));
    const places = { last: last.id, shown: shown.id, nextId: this.#nextId };
    return { version: VERSION, position, tags, header, rows, ...places };
  }

  /** As the service writes it to a file: all but the moves that were taken back. */
  toFile() {
    const [game, gone] = [new Set(this.game), new Set(this.last.all.slice(1))];
    const nodes = this.root.all.filter((node) => !gone.has(node));
    const places = new Map(nodes.map((node, at) => [node, at]));
    const row = (node) => ({
      ...Object.fromEntries(SAVED.map((name) => [name, node[name]])),
      parent: places.get(node.parent),
      review: game.has(node) && node.review?.mark ? node.review : undefined,
    });
    const { position, header } = this;
    return { position, header, tags: { ...this.tags, ...this.ending }, nodes: nodes.map(row) };
  }

  get game() {
    return this.last.path;
  }

  get isEmpty() {
    return !this.root.children.length && !this.root.comment && !this.position;
  }

  /** The result that was claimed or recorded. A game that the board has since ended has its own. */
  get ending() {
    const { root, last } = this;
    if (last.isClaimed) return { Result: "1/2-1/2" };
    return (
      last.ending ?? (last.isFinal ? null : [root, ...this.game].find((n) => n.ending)?.ending)
    );
  }

  /** The move of the game in whose place the side line that is shown began; null in the game. */
  get fork() {
    const { game } = this;
    return game[this.shown.path.findIndex((node, ply) => node !== game[ply])] ?? null;
  }

  get next() {
    return this.shown === this.last ? null : (this.shown.children[0] ?? null);
  }

  /** The end of the line that is shown. */
  get end() {
    return this.fork ? this.shown.end : this.last;
  }

  find(id) {
    return this.root.all.find((node) => node.id === id) ?? null;
  }

  isTakenBack(node) {
    return node !== this.last && [this.root, ...node.path].includes(this.last);
  }

  show(node) {
    if (node && !this.isTakenBack(node)) this.shown = node;
  }

  /** At the game's end a move makes it longer, and elsewhere it begins or follows a side line. */
  play(step) {
    const { shown } = this;
    // Secret moves look alike, and differ by where they lead.
    const isSame = ({ move, hands }) =>
      move === step.move &&
      Object.entries(step.hands ?? {}).every(([at, hand]) => (hands?.[at] ?? hand) === hand);
    this.shown = Object.assign(shown.children.find(isSame) ?? this.#add(shown), step);
    if (shown === this.last) this.#adopt(this.shown);
    return this.shown;
  }

  /** Leave the game's end for a side line that repeats its last move, as annotators do. */
  stepAside() {
    const { last } = this;
    if (this.shown !== last || !last.parent) return;
    const { move, player, label, number } = last;
    const twin = last.parent.children.find((node) => node !== last && node.move === move);
    this.shown = twin ?? Object.assign(this.#add(last.parent), { move, player, label, number });
  }

  /** Take back the move that is shown, or the claim of a draw. */
  undo() {
    const { shown: node, fork } = this;
    if (node.isClaimed) return void delete node.isClaimed;
    if (!node.parent) return;
    this.shown = node.parent;
    if (node.isFromFile) return;
    const filed = node.parent.children.find(({ isFromFile }) => isFromFile);
    if (!fork) this.#adopt(filed?.end ?? node.parent);
    else if (!node.children.length && !node.comment) this.#remove(node);
  }

  redo(node) {
    if (this.isTakenBack(node)) this.#adopt((this.shown = node));
  }

  /** Make the side line that is shown the game. The former game becomes a side line. */
  promote() {
    if (this.fork) this.#adopt(this.shown.end);
  }

  /** Delete the side line that is shown, from where it last branched. */
  deleteLine() {
    if (!this.fork) return;
    const first = this.shown.path.findLast((node) => node !== node.parent.children[0]);
    this.shown = first.parent;
    this.#remove(first);
  }

  /** `ids` are the game's as it was sent for review. It replaces what was said of those moves. */
  takeReview(ids, moves) {
    const nodes = new Map(this.root.all.map((node) => [node.id, node]));
    for (const { ply, mark, value, best_value, line, san_line } of moves) {
      const lines = {
        line: line.slice(0, REVIEW_PLIES),
        san_line: san_line?.slice(0, REVIEW_PLIES),
      };
      const node = nodes.get(ids[ply - 1]);
      if (node) node.review = { mark, value, best_value, ...lines };
    }
  }

  #add(parent) {
    parent.children.push(new Node({ id: this.#nextId++, parent }));
    return parent.children.at(-1);
  }

  #remove(node) {
    node.parent.children = node.parent.children.filter((other) => other !== node);
  }

  #adopt(last) {
    for (const node of last.path) {
      node.parent.children = [node, ...node.parent.children.filter((other) => other !== node)];
      delete node.parent.isClaimed;
    }
    this.last = last;
  }
}
