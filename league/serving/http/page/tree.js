// A game with its side lines. Each node's first child continues its line.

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

  /** Follow `moves`, adding those that are new. With `asMain` they come before any others. */
  grow(moves, entries, asMain = false) {
    let node = this;
    moves.forEach((move, ply) => {
      const { children } = node;
      const child = children.find((known) => known.move === move) ?? new Node(move, node);
      if (asMain) node.children = [child, ...children.filter((other) => other !== child)];
      else if (!children.includes(child)) children.push(child);
      child.entry = entries[ply] ?? null;
      node = child;
    });
    return node;
  }
}
