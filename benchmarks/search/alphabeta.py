"""An alpha-beta league's speed and strength, beside Stockfish and tree search in the same run.

Times are CPU times. A budget in milliseconds becomes the simulations that fit, by a short trial.
"""

import argparse
import time

import chess
import chess.engine
import numpy as np
import psutil

from benchmarks.support import common
from benchmarks.support.contests import (
    Duel,
    Side,
    Timed,
    agent_of,
    duel,
    play_pairs,
    public_puzzles,
    solve,
)
from league.evaluation.books import Opening, read_book
from league.evaluation.matches.arena import play_games
from league.evaluation.matches.openings import at_random
from league.evaluation.matches.players import Player
from league.evaluation.matches.uci import UciPlayer
from league.recipes.presets import read_source, resolve_config
from league.recipes.registry import recipe_for
from league.search.alphabeta.positions import NODES_PER_SIMULATION
from league.search.limits import Limits
from league.serving.thinking import Thinker
from league_envs import make_game

STOCKFISH = "/usr/games/stockfish"
GAME = make_game("chess")
ENDINGS = {"pawn": "P", "rook": "R", "two bishops": "BB"}


def openings(pairs: int) -> list[Opening]:
    """Named openings, on none of which anything was tuned."""
    paths = [common.public_data(f"chess-openings/{volume}.tsv") for volume in "abcde"]
    book = [opening for path in paths for opening in read_book(GAME, path)]
    book = [opening for opening in book if 6 <= len(opening.moves) <= 12]
    return [book[at] for at in np.random.default_rng(0).permutation(len(book))[:pairs]]


def children_seconds() -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def speed(given: argparse.Namespace) -> None:
    agent, nodes, seconds = agent_of(given.league), np.zeros(2), np.zeros(2)
    Thinker(agent).warm_up(GAME.initial()[0])
    with chess.engine.SimpleEngine.popen_uci(STOCKFISH) as engine:
        engine.ping()
        for opening in openings(24):
            state, began = GAME.replay(None, opening.moves), time.process_time()
            limits = Limits(simulations=300_000 // NODES_PER_SIMULATION)
            nodes[0] += Thinker(agent).think(state, limits).progress.nodes
            seconds += time.process_time() - began, -children_seconds()
            board = chess.Board(GAME.format_position(state))
            nodes[1] += engine.analyse(board, chess.engine.Limit(nodes=300_000))["nodes"]
            seconds[1] += children_seconds()
    ours, theirs = nodes / seconds
    print(f"{ours:,.0f} nodes a second; Stockfish {theirs:,.0f}; {ours / theirs:.2f} times")
    thinker, late = Thinker(agent), []
    for opening in openings(100):
        state = GAME.replay(None, opening.moves)
        thinker.think(state, limits := Limits(seconds=0.02))
        late.append(1000 * (limits.elapsed - limits.seconds))
    print(f"Past a clock of 20 ms: median {np.median(late):.1f} ms, at most {max(late):.1f} ms")


def against_stockfish(side: Side, nodes: int, starts: list[Opening]) -> Duel:
    engine, ours = UciPlayer(GAME, STOCKFISH, {"nodes": str(nodes)}, 60), Timed(side.player())
    side.choose(GAME.initial())
    began = children_seconds()
    pairs = [pair for start in starts for pair in play_pairs(GAME, [ours, engine], [start])]
    cost = ours.seconds / (children_seconds() - began)
    engine.close()
    return Duel(pairs, cost)


def stockfish(given: argparse.Namespace) -> None:
    trial = Side(given.league, 1500)
    side = trial.slowed(against_stockfish(trial, given.nodes, openings(3)).cost / 4)
    result = against_stockfish(side, given.nodes, openings(given.games // 2))
    print(f"{np.mean(result.pairs):.1%} at {side.simulations} simulations: {result}")


def rival(given: argparse.Namespace) -> None:
    """At the time that the rival's default takes."""
    ours, theirs = Side(given.league, 600), Side(given.others[0], 600)
    print(duel(ours.slowed(duel(ours, theirs, 16, seed=1).cost), theirs, given.games))


def puzzles(given: argparse.Namespace) -> None:
    suites = {"Win At Chess": ["chess-suites/wacnew.epd"], "Lichess": []}
    for name, milliseconds in ("Win At Chess", 30), ("Lichess", 30), ("Win At Chess", 500):
        some, trial = public_puzzles(GAME, *suites[name]), Side(given.league, 1000)
        began = time.process_time()
        spent = trial.choose(np.stack([puzzle.steps[0].state for puzzle in some[:100]]))[1].sum()
        simulations = round(spent / (time.process_time() - began) * milliseconds / 1000)
        credits, seconds = solve(Side(given.league, simulations), some)
        share = common.percent(credits.mean(), len(credits))
        print(f"{name} at {simulations} simulations, {1000 * seconds:.0f} ms: {share}", flush=True)


def connect_four(given: argparse.Namespace) -> None:
    theirs = Side("builtin:connect-four", 600)
    some = public_puzzles(theirs.agent().game)
    (credits, seconds), trial = solve(theirs, some), Side(given.league, 600)
    ours = trial.slowed(solve(trial, some)[1] / seconds)
    for side, (own, time_taken) in (theirs, (credits, seconds)), (ours, solve(ours, some)):
        errors = common.percent(1 - own.mean(), len(own))
        print(f"{side.league} at {side.simulations}, {1000 * time_taken:.1f} ms: {errors} errors")


def won_start(men: str, engine: chess.engine.SimpleEngine, rng: np.random.Generator) -> Opening:
    """White is to move, and wins by Stockfish's search."""
    while True:
        board = chess.Board(None)
        for square, man in zip(rng.permutation(64).tolist(), "Kk" + men, strict=False):
            board.set_piece_at(square, chess.Piece.from_symbol(man))
        if board.is_valid() and not board.is_game_over():
            score = engine.analyse(board, chess.engine.Limit(nodes=20_000))["score"].white()
            if score > chess.engine.Cp(400):
                return Opening("", board.fen(), ())


def endings(given: argparse.Namespace) -> None:
    rng, side = np.random.default_rng(0), Side(given.league, given.simulations)
    defender = UciPlayer(GAME, STOCKFISH, {"nodes": str(given.nodes)}, 60)
    with chess.engine.SimpleEngine.popen_uci(STOCKFISH) as engine:
        for name, men in ENDINGS.items():
            starts = [won_start(men, engine, rng) for _ in range(given.games // len(ENDINGS))]
            games = [play_games(GAME, [side.player(), defender], [s], 1, 0) for s in starts]
            wins = sum(played.payoff_of_a > 0 for each in games for played in each)
            print(f"King and {name}: {wins} of {len(starts)} won", flush=True)
    defender.close()


class Threaded(Player):
    name = "threads"

    def __init__(self, league: str, threads: int, member: int | None) -> None:
        self._thinkers = [Thinker(agent_of(league), member, threads=threads) for _ in range(2)]

    def choose(self, turns: list) -> list[int]:
        thoughts = (self._thinkers[t.seat].think(t.state, Limits(seconds=0.01)) for t in turns)
        return [thought.lines[0].moves[0] for thought in thoughts]


def threads(given: argparse.Namespace) -> None:
    """At 10 ms a move by the clock, so it needs two idle cores."""
    players: list[Player] = [Threaded(given.league, count, given.member) for count in (2, 1)]
    starts = at_random(GAME, given.games // 2, 4, np.random.default_rng(0))
    players = [Timed(player) for player in players]
    pairs = [pair for start in starts for pair in play_pairs(GAME, players, [start])]
    print(Duel(pairs, players[0].seconds / players[1].seconds))


def learner(given: argparse.Namespace) -> None:
    """Self-play's budget at the start of a run, and after about 4 and 12 million samples."""
    from league.training.learner import Learner

    for simulations in 10, 40, 64:
        overrides = {"search.simulations": simulations, "self_play.deepening_samples": None}
        config = resolve_config(read_source("chess"), overrides | {"replay.minimum": 1000})
        recipe, seconds = recipe_for(config), np.zeros(2)
        own, worker = Learner(config, recipe, None), recipe.self_play(np.random.default_rng(0))
        parameters = own.parameters()._replace(weights=agent_of(given.league).league.weights)
        while own.counters()["samples"] < 12_000:
            is_warm, began = own.counters()["learner_steps"] > 0, time.process_time()
            rollout, played = worker.play(parameters), time.process_time()
            own.add_and_train(rollout, own.counters()["learner_steps"])
            seconds += is_warm * np.array([played - began, time.process_time() - played])
        print(
            f"At {simulations} simulations, a learner serves {seconds[0] / seconds[1]:.0f} workers"
        )


def main() -> None:
    measures = speed, stockfish, rival, puzzles, endings, threads, learner, connect_four
    by_name = {measure.__name__.replace("_", "-"): measure for measure in measures}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=by_name)
    parser.add_argument("league", nargs="?", default="builtin:chess")
    parser.add_argument("others", nargs="*", help="The rival.")
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--member", type=int, help="On every thread, in place of the team.")
    parser.add_argument("--nodes", type=int, default=5000, help="Stockfish's, for each move.")
    parser.add_argument("--simulations", type=int, default=3000, help="Ours, in the endings.")
    given = parser.parse_args()
    by_name[given.measure](given)


if __name__ == "__main__":
    main()
