// The page's state as a link. It lives in the fragment, which no server or log sees.
// What a player must not read there, such as the deal, stays in the tab's history entry. So do
// the side lines and the review, which would make a link too long.

const whole = (text) => (/^\d{1,15}$/.test(text ?? "") ? Number(text) : null);
const seatIn = (text) => ({ 0: 0, 1: 1 })[whole(text)] ?? null;

/** `side` is the person's seat against the league. While analysing it is null, and in a hidden
 * game `seat` says whose cards the person holds. */
export function freshState(league) {
  const game = { position: null, deal: null, side: null, seat: null };
  return { league, ...game, simulations: null, depth: null, rule: null, level: null, keep: null };
}

/** `moves` lead to the position shown, and `game` is the whole main line if that is another. */
export function readLink() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const state = {
    league: fields.get("league"),
    position: fields.get("position"),
    deal: whole(fields.get("deal")),
    side: seatIn(fields.get("side")),
    seat: seatIn(fields.get("seat")),
    simulations: whole(fields.get("simulations")),
    depth: whole(fields.get("depth")),
    rule: fields.get("rule"),
    level: whole(fields.get("level")),
    keep: { true: true, false: false }[fields.get("keep")] ?? null,
  };
  const hands = fields.get("hand") ? { "": fields.get("hand") } : {};
  const link = { state, moves: fields.get("moves") ?? [], game: fields.get("game"), hands };
  return history.state?.hash === location.hash ? history.state.link : link;
}

/** `shown` is what anyone may see, and `link` is all that a reload needs. */
export function writeLink(shown, link, isNewEntry) {
  const given = Object.entries(shown).filter(([, value]) => value !== null && value !== "");
  const hash = `#${new URLSearchParams(given)}`;
  history[isNewEntry ? "pushState" : "replaceState"]({ hash, link }, "", hash);
}
