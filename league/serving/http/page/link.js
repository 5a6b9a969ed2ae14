// The page's state as a link. It lives in the fragment, which no server or log sees.

const whole = (text) => (/^\d{1,15}$/.test(text ?? "") ? Number(text) : null);

/** `side` is the person's seat against the league, or null while analysing. */
export function freshState(league) {
  const game = { position: null, moves: [], hand: null, deal: null };
  return { league, ...game, side: null, simulations: null, rule: null };
}

export function readLink() {
  const fields = new URLSearchParams(location.hash.slice(1));
  return {
    league: fields.get("league"),
    position: fields.get("position"),
    moves: fields.get("moves") ?? [],
    hand: fields.get("hand"),
    deal: whole(fields.get("deal")),
    side: { 0: 0, 1: 1 }[whole(fields.get("side"))] ?? null,
    simulations: whole(fields.get("simulations")),
    rule: fields.get("rule"),
  };
}

export function writeLink(state) {
  const fields = Object.entries({ ...state, moves: state.moves.join(" ") });
  const given = fields.filter(([, value]) => value !== null && value !== "");
  history.replaceState(null, "", `#${new URLSearchParams(given)}`);
}
