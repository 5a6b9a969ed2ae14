// What the page says about the state of the game.

export function nameOf(session, seat) {
  const { state, league } = session;
  if (state.side !== null) return seat === state.side ? "You" : "The league";
  return league.players[seat];
}

export function status(session, board) {
  const { facts, state, node } = session;
  const { view } = facts;
  if (node.isClaimed) return `A draw by ${view.claim}`;
  if (facts.finished) return outcome(session, board);
  if (facts.player === "chance") return board.chance?.(facts) ?? "Chance moves";
  const note = [view?.check && "in check", board.mover?.(facts)].filter(Boolean).join(", ");
  const suffix = note && `: ${note}`;
  if (state.side === null) return `${nameOf(session, facts.player)} to move${suffix}`;
  if (session.isPersonsTurn) return `Your move${suffix}`;
  return session.thinkingFor ? `The league is thinking${suffix}` : "The league has not moved";
}

function outcome(session, board) {
  const { facts, league } = session;
  const result = board.result?.(facts) ?? facts.result;
  const how = board.ending?.(facts) ?? "";
  if (result === null) return how || "The game is over";
  if (result === 0) return `A draw${how}`;
  const winner = nameOf(session, result > 0 ? 0 : 1);
  const stake = league.max_payoff === 1 ? "" : ` ${Math.abs(result).toLocaleString("en")}`;
  return `${winner} ${/^You$|s$/.test(winner) ? "win" : "wins"}${stake}${how}`;
}

export function idleWords(session) {
  const { facts, state, league } = session;
  if (session.thinkingFor && session.thinkingFor !== "belief") return "Thinking…";
  if (session.isOver) return "The game is over. Step back, or start a new game.";
  if (facts.player === "chance") return "Enter what was dealt or rolled, or draw it at random.";
  if (state.side === null && league.hidden_information) {
    if (facts.player !== session.seat) return "It is your opponent's turn. Enter what they did.";
    if (!facts.hand && facts.hands.length > 1) return "Pick your hand, and the advice will follow.";
  }
  return session.isPersonsTurn ? "Make a move, or ask the league." : "The league has not moved.";
}

export function about({ league, facts, root }) {
  const komi = facts.view?.komi;
  const game = komi === undefined ? league.game : `go · komi ${komi}`;
  const games = league.games.toLocaleString("en");
  const training = league.games ? `${games} games of self-play` : "untrained";
  const recorded = root.record?.result && `recorded result ${root.record.result}`;
  return [game, `${league.members} members`, training, recorded].filter(Boolean).join(" · ");
}
