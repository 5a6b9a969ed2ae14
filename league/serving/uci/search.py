"""One `go`: its thread, and the `info` lines that it sends."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass

from league.agents.perfect.advice import moves_to_mate, win_draw_loss
from league.search.interface import Searcher
from league.search.limits import Limits
from league.search.roots import Line
from league.serving.thinking import Thinker, Thought
from league.serving.uci.commands import Go
from league_base.arrays import State
from league_envs.games.chess.game import Chess

Send = Callable[[str], None]


class SearchThread(threading.Thread):
    """While it ponders or is infinite, it has no limit and keeps its move to itself.

    `find` gives the names of the expected moves. Without it, the answer is the null move.
    """

    def __init__(
        self,
        go: Go,
        send: Send,
        limits: Limits | None = None,
        find: Callable[[Limits], list[str]] | None = None,
        most_pondered: float = math.inf,
    ) -> None:
        super().__init__(daemon=True)
        self._limits = limits or Limits(seconds=0)
        self._send, self._find, self._may_answer = send, find, threading.Event()
        self._is_infinite = go.infinite or self._limits.is_endless
        self._simulations = self._limits.simulations
        if go.ponder:
            self._limits.is_pondering, self._limits.simulations = True, most_pondered
        elif not self._is_infinite:
            self._may_answer.set()

    @property
    def ends_by_itself(self) -> bool:
        return self._may_answer.is_set()

    def ponder_hit(self) -> None:
        """The limits start now."""
        if not self._is_infinite and not self.ends_by_itself:
            limits, pondered = self._limits, self._limits.elapsed
            limits.seconds += pondered
            limits.target_seconds += pondered
            limits.simulations, limits.is_pondering = self._simulations, False
            self._may_answer.set()

    def stop(self) -> None:
        self._limits.is_stopped = True
        self._may_answer.set()

    def run(self) -> None:
        names = ["0000"]
        try:
            names = self._find(self._limits) if self._find else names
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

    def __call__(self, limits: Limits) -> list[str]:
        def report(thought: Thought) -> None:
            self._report(thought, limits.elapsed)

        thought = self.thinker.think(self.state, limits, self.allowed, report)
        report(thought)
        self.send(f"info string member {thought.member}")
        return self._names(thought.lines[0])

    def _report(self, thought: Thought, seconds: float) -> None:
        nodes, depth, seldepth, memory_share = thought.progress
        for rank, line in enumerate(thought.lines, start=1):
            self.send(
                f"info depth {depth} seldepth {max(seldepth, len(line.moves))} multipv {rank} "
                f"score {format_score(line, self.thinker.agent.searcher)} {self._wdl(line)} "
                f"nodes {nodes} nps {round(nodes / max(seconds, 1e-3))} "
                f"hashfull {int(1000 * memory_share)} time {round(1000 * seconds)} "
                f"pv {' '.join(self._names(line))}"
            )

    def _wdl(self, line: Line) -> str:
        chances = win_draw_loss(self.thinker.agent, self.state, line) if self.shows_wdl else None
        if chances is None:
            return ""
        wins, not_losses = round(1000 * chances[0]), round(1000 * sum(chances[:2]))
        return f"wdl {wins} {not_losses - wins} {1000 - not_losses}"

    def _names(self, line: Line) -> list[str]:
        state, names = self.state, []
        for branch in line.moves:
            names.append(self.game.format_move(state, branch))
            state = self.game.after(state, branch)
        return names


def format_score(line: Line, searcher: Searcher) -> str:
    mate = moves_to_mate(line)
    return f"mate {mate}" if mate else f"cp {searcher.centipawns(line.value)}"
