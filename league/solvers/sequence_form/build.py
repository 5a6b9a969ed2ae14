"""From any game to its sequence form."""

from scipy import sparse

from league.solvers.sequence_form.form import Names, SequenceForm
from league.solvers.sequence_form.size import require_room
from league.solvers.sequence_form.treeplex import Treeplex
from league.solvers.sequence_form.unroll import unroll
from league.solvers.sequence_form.walk import walk
from league_envs.core.hidden_game import HiddenGame
from league_envs.tabular.explicit import MatrixGame, TreeGame
from league_envs.tabular.solvable import Solvable
from league_envs.tabular.transit import Transit


def build_form(game: Solvable, gigabytes: float | None = None) -> SequenceForm:
    """Raises GameTooLargeError, before building anything, if that would pass the memory limit."""
    if isinstance(game, MatrixGame):
        return _of_matrix(game)
    if not isinstance(game, TreeGame):  # which is in memory already
        require_room(game, gigabytes)
    if isinstance(game, Transit):
        return _of_flows(game)
    return unroll(game).form if isinstance(game, HiddenGame) else walk(game)


def _of_flows(game: Transit) -> SequenceForm:
    flows = game.flows(0), game.flows(1)
    first, second = (
        Treeplex.of_flows([len(actions) for _, actions in own.names], own.arrivals) for own in flows
    )
    return SequenceForm(
        game.spec, (first, second), game.payoff(*flows), lambda player: list(flows[player].names)
    )


def _of_matrix(game: MatrixGame) -> SequenceForm:
    def names(player: int) -> Names:
        node = game.node((0,) * player)
        return [(node.information, node.actions)]

    first, second = (Treeplex.of_tree([size], [0]) for size in game.payoffs.shape)
    payoff = sparse.csr_array(sparse.block_diag([[[0.0]], game.payoffs]))
    return SequenceForm(game.spec, (first, second), payoff, names, game.digest)
