"""One `go`: its thread, and the `info` lines that it sends."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from league.agents.perfect.selector import Choices
from league.agents.perfect.timed_search import Budget
from league.agents.perfect.tree_advice import moves_to_mate
from league.serving.thinking import Line, Thinker, Thought
from league.serving.uci.commands import Go
from league_base.arrays import State
from league_envs.games.chess.game import Chess

SIMULATIONS_AT_DEPTH_0 = 32  # MCTS has no depth, so each doubling of the search counts as one.

Send = Callable[[str], None]


class SearchThread(threading.Thread):
    """While it ponders or is infinite, it has no limit and keeps its move to itself.

    `find` gives the names of the expected moves. Without it, the answer is the null move.
    """

    def __init__(
        self,
        go: Go,
        send: Send,
        limits: Budget | None = None,
        find: Callable[[Budget], list[str]] | None = None,
        most_pondered: float = math.inf,
    ) -> None:
        super().__init__(daemon=True)
        self._limits = limits = limits or Budget(seconds=0)
        self._send, self._find = send, find
        self._is_infinite = go.infinite or min(limits.seconds, limits.simulations) == math.inf
        self._budget, self._may_answer = Budget(simulations=most_pondered), threading.Event()
        if not go.ponder:
            self.ponder_hit()

    @property
    def ends_by_itself(self) -> bool:
        return self._may_answer.is_set()

    def ponder_hit(self) -> None:
        """The limits start now."""
        if not self._is_infinite and not self.ends_by_itself:
            self._budget.seconds = self._budget.elapsed + self._limits.seconds
            self._budget.simulations = self._limits.simulations
            self._may_answer.set()

    def stop(self) -> None:
        self._budget.is_stopped = True
        self._may_answer.set()

    def run(self) -> None:
        names = ["0000"]
        try:
            names = self._find(self._budget) if self._find else names
            self._may_answer.wait()
        finally:
            self._send("bestmove " + " ponder ".join(names[:2]))


@dataclass(frozen=True)
class Analysis:
    """Searches one position, and reports as it goes."""

    thinker: Thinker
    game: Chess
    state: State
    allowed: list[int] | None
    shows_wdl: bool
    send: Send

    def __call__(self, budget: Budget) -> list[str]:
        def report(thought: Thought) -> None:
            self._report(thought, budget.elapsed)

        thought = self.thinker.think(self.state, budget, self.allowed, report)
        report(thought)
        self.send(f"info string member {thought.member}")
        return self._names(thought.lines[0])

    def _report(self, thought: Thought, seconds: float) -> None:
        nodes = thought.simulations
        depth = max(1, (nodes // SIMULATIONS_AT_DEPTH_0).bit_length() - 1)
        for rank, line in enumerate(thought.lines, start=1):
            self.send(
                f"info depth {depth} seldepth {len(line.branches)} multipv {rank} "
                f"score {format_score(line)} {self._wdl(line)} nodes {nodes} "
                f"nps {round(nodes / max(seconds, 1e-3))} "
                f"hashfull {int(1000 * thought.memory_share)} time {round(1000 * seconds)} "
                f"pv {' '.join(self._names(line))}"
            )

    def _wdl(self, line: Line) -> str:
        if not self.shows_wdl:
            return ""
        chosen = Choices(*(np.array([x]) for x in (line.branches[0], line.value, line.proof)))
        if (chances := self.thinker.agent.win_draw_loss(self.state[None], chosen)) is None:
            return ""
        wins, not_losses = np.round(1000 * np.cumsum(chances[0, :2])).astype(int).tolist()
        return f"wdl {wins} {not_losses - wins} {1000 - not_losses}"

    def _names(self, line: Line) -> list[str]:
        state, names = self.state, []
        for branch in line.branches:
            names.append(self.game.format_move(state, branch))
            state = self.game.after(state, branch)
        return names


def format_score(line: Line) -> str:
    """A proven mate in moves, or centipawns on Elo's scale: +400 expects ten points in eleven."""
    if line.proof and line.value:
        return f"mate {moves_to_mate(math.copysign(1, line.value), line.proof)}"
    value = max(-0.9999, min(0.9999, line.value))
    return f"cp {round(400 * math.log10((1 + value) / (1 - value)))}"
