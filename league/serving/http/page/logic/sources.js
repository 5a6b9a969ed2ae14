// Where a game comes from: a link, a pasted text, a file, or a dealt game that is to be analysed.

import { Draft } from "./draft.js";
import { newGame, SETTINGS } from "./game.js";
import { Record } from "./record.js";
import { stepAt } from "./speech.js";

const SIGNS = {
  go: /\(\s*;?\s*[A-Z]{1,2}\[|\.sgf$/im,
  chess:
    /\[\s*\w+\s+["“].*\]|(?:[\dprnbqk]{1,8}\/){7}|\.(?:pgn|fen)$|^1\.\s*[a-hN][a-h]?[34]\s+[a-hN]/im,
};

export const newDeal = () => Math.floor(Math.random() * 1e9);
const kindOf = (league) => league.game.match(/^(chess|go\b)?/)[0];

/** The service knows a league by other names too, such as its game's. */
export async function leagueFor(api, name, leagues) {
  const named = (wanted) => leagues.find((league) => league.name === wanted);
  if (name === null) return leagues[0];
  return named(name) ?? named((await api.call("position", { league: name })).league);
}

export async function fromLink(api, link, league) {
  const { position, moves, hand, deal, settings } = link;
  let { side, seat } = link;
  // A link holds no deal, so a hidden game that has begun can only be analysed.
  const isHidden = league.hidden_information;
  if (isHidden && side !== null && deal === null && moves) [side, seat] = [null, side];
  const dealt = isHidden && side !== null ? (deal ?? newDeal()) : null;
  seat = isHidden && dealt === null ? seat : null;
  const draft = new Draft(api, newGame({ league: league.name, side, seat, deal: dealt, settings }));
  const { record } = draft;
  record.position = position;
  if (dealt !== null) {
    await draft.look();
    for (const move of moves?.split(" ").filter(Boolean) ?? []) await draft.play(move);
    return draft;
  }
  if (link.game) await draft.follow(link.game);
  const [{ last, root }, { stack }] = [record, settings];
  const shown = moves
    ? (await api.call("position", { league: league.name, stack, position, moves })).moves
    : [];
  record.show(root);
  const isPastTheEnd = last !== root && last.moves.every((move, ply) => move === shown[ply]);
  if (isPastTheEnd && shown.length > last.moves.length) {
    record.show(last);
    record.stepAside();
  }
  await draft.follow(shown.slice(record.shown.moves.length));
  if (hand && isHidden && !draft.game.hasSecretMoves) draft.hold(hand);
  await draft.look();
  return draft;
}

/** The line that is shown, with the same cards, as far as another stack allows it. */
export async function atStack(api, { league, seat, settings, record }, stack) {
  const draft = new Draft(api, newGame({ league, seat, settings: { ...settings, stack } }));
  await draft.look();
  for (const { move, label } of record.shown.path) {
    if (!draft.facts.legal_moves.includes(move)) {
      draft.notice = `With ${stack} bb, the hand stops before “${label}”.`;
      break;
    }
    await draft.follow([move]);
  }
  draft.record.root.hands = { ...record.root.hands };
  await draft.look();
  return draft;
}

/** `source` is {text} or {file, name, head}: Base64, and enough text to tell its kind. It opens in
 * the league at hand if that can read it, and else in another of its kind. */
export async function fromSource(api, source, current, leagues) {
  const own = leagues.find(({ name }) => name === current.league);
  const clue = source.text ?? `${source.name}\n${source.head}`;
  const kind = Object.keys(SIGNS).find((name) => SIGNS[name].test(clue));
  const others = leagues.filter((league) => league !== own && kindOf(league) === kind);
  const isOwnKind = !kind || kindOf(own) === kind || !others.length;
  let fault = null;
  for (const league of isOwnKind ? [own, ...others] : others) {
    const settings = league === own ? current.settings : SETTINGS;
    const game = newGame({ league: league.name, settings });
    try {
      if (league.hidden_information) return await fromHistory(api, source, game, current);
      return await fromRecord(api, source, game);
    } catch (error) {
      if (error.status && error.status !== 422) throw error;
      fault ??= error;
    }
  }
  if (kind && kindOf(own) !== kind && !others.length) {
    throw new Error(
      `This is a record of ${kind === "go" ? "Go" : kind}, which no league here plays.`,
    );
  }
  // The service tells those who run it which game to load.
  fault.message = fault.message.replace(
    /; use (the game \S+|\S+:\S+=\S+)$/,
    ", and no league here plays that.",
  );
  throw fault;
}

async function fromRecord(api, { text, file, number }, game) {
  const request = { league: game.league, text, file, game: number };
  const { record, games, warnings } = await api.call("record/read", request);
  game.record = Record.fromFile(record);
  game.isFlipped = /^black$/i.test(record.tags.Orientation);
  const moves = game.record.game;
  game.wantsReview = moves.length > 1 && !moves.some(({ review }) => review);
  const draft = Object.assign(new Draft(api, game), { games, notice: warnings.join(" ") });
  await draft.look();
  return draft;
}

/** The person keeps the seat, and the hand too unless the new board holds one of its cards. */
async function fromHistory(api, { text, head }, game, current) {
  if (!(text ?? head).trim()) throw new Error("It is empty.");
  const draft = new Draft(api, game);
  const seat = current.side ?? current.seat;
  // The detectives need not tell Mr X's moves apart, and with no hand no card can clash.
  game.seat = current.hasSecretMoves ? 1 : seat;
  await draft.look();
  await draft.say(text ?? head, () => (draft.hand = null));
  draft.record.root.hands = game.hasSecretMoves ? {} : { ...current.record.root.hands };
  [game.seat, draft.notice] = [seat, ""];
  await draft.look();
  return draft;
}

/** The public moves of a dealt game, with the person's own hand and nothing of the league's. */
export function analysisOf(dealt, facts) {
  const { id, league, side, settings, hasSecretMoves } = dealt;
  const record = Object.assign(new Record(), { position: dealt.record.position });
  const nodes = [record.root, ...facts.moves.map((_, ply) => record.play(stepAt(facts, ply)))];
  for (const node of [dealt.record.root, ...dealt.record.shown.path]) {
    const { hand, plies } = node.dealt;
    if (hasSecretMoves) nodes[plies].hands = { [side]: hand };
    else record.root.hands = { own: hand };
  }
  const paused = facts.finished ? null : { id, side };
  return newGame({ league, seat: side, settings, record, paused, hasSecretMoves });
}
