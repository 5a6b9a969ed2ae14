// A game as a link. It lives in the fragment, which no server or log sees, and holds public moves
// only: no deal, no secret move, no opponent's card, and nothing from a file but its moves.

const whole = (text) => (/^\d{1,15}$/.test(text ?? "") ? Number(text) : null);
const seatIn = (text) => ({ 0: 0, 1: 1 })[whole(text)] ?? null;

/** Text that is no number stays text, for the service to refuse: a default would change the game. */
const amountIn = (text) => (/^\d+(\.\d+)?$/.test(text) ? Number(text) : text || null);

/** `moves` lead to the position shown, and `game` is the whole main line if that is another. */
export function readLink(hash) {
  const fields = new URLSearchParams(hash.slice(1));
  const [league, position, moves, game, hand] = ["league", "position", "moves", "game", "hand"].map(
    (name) => fields.get(name),
  );
  const settings = {
    simulations: whole(fields.get("simulations")),
    depth: whole(fields.get("depth")),
    rule: fields.get("rule"),
    level: whole(fields.get("level")),
    keep: { true: true, false: false }[fields.get("keep")] ?? null,
    stack: amountIn(fields.get("stack")),
    against: fields.get("against"),
    adapt: fields.get("adapt") === "true" || null,
  };
  const [side, seat] = [seatIn(fields.get("side")), seatIn(fields.get("seat"))];
  return {
    league,
    position,
    moves,
    game,
    hand,
    side,
    seat,
    deal: whole(fields.get("deal")),
    settings,
  };
}

export function linkTo({ league, side, seat, deal, settings, record }, facts) {
  const isDealt = deal !== null;
  const fields = {
    league,
    position: record.position,
    side: isDealt ? null : side,
    seat: isDealt ? side : seat,
    ...settings,
    moves: facts.moves.join(" "),
    game: isDealt || record.shown === record.last ? null : record.last.moves.join(" "),
    hand: isDealt || facts.view.has_secret_moves ? null : facts.hand,
  };
  const given = Object.entries(fields).filter(([, value]) => value !== null && value !== "");
  return `#${new URLSearchParams(given)}`;
}
