// A game with its side lines. Each node's first child continues its line, so the line of first
// children is the game. Only a takeback or `promote` changes which line that is.

export class Node {
  children = [];
  entry = null; // {player, label, number}, from the service
  review = null; // This move's part of an analysis.

  constructor(move = null, parent = null) {
    Object.assign(this, { move, parent });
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

  get end() {
    let node = this;
    while (node.children.length) [node] = node.children;
    return node;
  }

  /** The move of the main line in whose place this side line began; null on the main line. */
  get fork() {
    return this.path.find((node) => node.parent.children[0] !== node)?.parent.children[0] ?? null;
  }

  /** The last node of each side line. */
  get sideEnds() {
    const { end } = this;
    return this.#all.filter((node) => !node.children.length && node !== end);
  }

  get #all() {
    const nodes = [this];
    for (const node of nodes) nodes.push(...node.children);
    return nodes;
  }

  /** Follow `moves`, adding those that are new. */
  grow(moves, entries) {
    let node = this;
    moves.forEach((move, ply) => {
      let child = node.children.find((known) => known.move === move);
      if (!child) node.children.push((child = new Node(move, node)));
      child.entry = entries[ply] ?? null;
      node = child;
    });
    return node;
  }

  /** Make the line to this node the game. */
  promote() {
    for (const node of this.path) {
      node.parent.children = [node, ...node.parent.children.filter((other) => other !== node)];
    }
  }

  /** The whole tree as a list, which a browser can store however long the game is. */
  flatten() {
    const places = new Map(this.#all.map((node, at) => [node, at]));
    return [...places.keys()].map((node) => ({ ...node, children: [], parent: places.get(node.parent) }));
  }

  static unflatten(rows) {
    const nodes = [];
    for (const row of rows) {
      const parent = nodes[row.parent] ?? null;
      nodes.push(Object.assign(new Node(), row, { parent, children: [] }));
      parent?.children.push(nodes.at(-1));
    }
    return nodes[0];
  }
}
