// What the page asks the league, and when.

const MOST_CHARTED_HANDS = 300;
const MOST_CHARTED_MOVES = 60;

/** The purpose of the search that a position needs without being asked, if any. */
export function unbidden(session) {
  const { game, facts, record } = session;
  if (session.isOver || facts.player === "chance") return null;
  if (!session.isPersonsTurn) return game.due === record.shown.id ? "move" : null;
  if (game.side !== null) return facts.view.shows_belief_to === game.side ? "belief" : null;
  if (session.canAdvise) return "advice";
  return session.league.stacks || isCharted(facts) ? "chart" : null;
}

/** The purpose `range` is the league's chart at its last move. No chart's question names a card of
 * the league's, so its answer cannot give one away. */
export function adviceRequest(session, purpose, token) {
  const { game, facts, league } = session;
  const own = facts.player === session.seat ? facts.hand : null;
  const isOfRange = Boolean(league.stacks) && ["chart", "range"].includes(purpose);
  return {
    league: game.league,
    stack: game.settings.stack,
    position: facts.position,
    moves: purpose === "range" ? facts.moves.slice(0, leaguesLastPly(session)) : facts.moves,
    hand: isOfRange ? null : (facts.dealt?.[facts.player] ?? own ?? facts.hands.at(-1)),
    simulations: game.settings.simulations,
    rule: ruleOf(session),
    member: memberFor(session, purpose),
    level: purpose === "move" ? game.settings.level : null,
    // A hidden game's earlier searches give the same answer whether or not they are kept.
    session: session.keepsTree || facts.is_hidden ? token : null,
    strategy: purpose !== "move" && isCharted(facts),
    chart: purpose !== "move" && Boolean(league.stacks),
  };
}

/** -1 if it has not moved. */
export const leaguesLastPly = ({ facts, game }) =>
  facts.history.findLastIndex(({ player }) => player === 1 - game.side);

/** A kind of opponent is countered from the person's seat only. */
function memberFor(session, purpose) {
  const { game, facts, league } = session;
  if (["move", "range"].includes(purpose)) return game.reading?.member;
  const isOwn = game.side === null && facts.player === game.seat;
  return isOwn ? league.counters[againstOf(session)] : null;
}

/** A link may name a kind that this league does not counter. */
export const againstOf = ({ game, league }) =>
  Object.keys(league.counters).find((kind) => kind === game.settings.against);

export function reviewRequest(session) {
  const { league, settings, record } = session.game;
  const simulations = reviewBudgets(session).includes(settings.depth) ? settings.depth : null;
  const { position, last } = record;
  return { league, position, moves: last.moves, simulations, rule: ruleOf(session) };
}

/** The budgets for each move that a review of this game may ask for, beside the service's own. */
export function reviewBudgets({ league, record }) {
  const { default_simulations: usual, max_simulations: most } = league;
  const each = Math.min(most, league.max_analysis_simulations / record.game.length);
  return [usual, 4 * usual].filter((budget) => budget <= each);
}

/** A link may name a rule that this league does not offer. */
export const ruleOf = ({ game, league }) =>
  league.rules.find((rule) => rule === game.settings.rule);

function isCharted({ hands, legal_moves: moves, secret_moves: secrets }) {
  const isNarrow = moves.length + Object.keys(secrets).length <= MOST_CHARTED_MOVES;
  return hands.length > 1 && hands.length <= MOST_CHARTED_HANDS && isNarrow;
}
