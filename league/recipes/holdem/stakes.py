"""Hold'em with other stacks than a league's own."""

from dataclasses import replace

from league.agents.agent import Agent
from league.population.league import League
from league_base.arrays import State
from league_base.errors import InputError
from league_envs.core.game import Game
from league_envs.games.holdem.betting import STACK
from league_envs.games.holdem.game import MAX_STACK, Holdem


def with_stack(game: Game, stack: float) -> Holdem:
    """The game's blinds, and so many big blinds for each player."""
    if not isinstance(game, Holdem):
        raise InputError(f"a stack is for hold'em, not {game.name}; leave it out")
    if not 1 <= stack <= (most := MAX_STACK // game.big_blind):
        raise InputError(f"the stack is {stack:g}; give 1 to {most:,} big blinds, not chips")
    return Holdem(str(round(stack * game.big_blind)), f"{game.small_blind}/{game.big_blind}")


def start_of(game: Holdem, state: State) -> State:
    """The first state of the hand that has reached `state`, whose stacks may not be the game's."""
    start = game.initial()[0]
    start[STACK : STACK + 2] = state[STACK : STACK + 2]
    return start


def depth_of(game: Game) -> float | None:
    """In hold'em, the shorter stack in big blinds."""
    return min(game.stacks) / game.big_blind if isinstance(game, Holdem) else None


def check_stakes(agent: Agent, game: Game) -> None:
    """That the league can play this game of hold'em in place of its own."""
    own, depth = agent.game, depth_of(game)
    assert isinstance(own, Holdem) and isinstance(game, Holdem) and depth and agent.stacks
    blinds = f"{game.small_blind}/{game.big_blind}"
    if game.small_blind * own.big_blind != own.small_blind * game.big_blind:
        raise InputError(
            f"the league learned with blinds of {own.small_blind}/{own.big_blind}, and {blinds} "
            "are in another proportion; train one for that game"
        )
    least, most = agent.stacks
    if not least <= depth <= most:
        covered = f"{most:g}" if least == most else f"{least:g} to {most:g}"
        raise InputError(
            f"the league plays stacks of {covered} big blinds, but {min(game.stacks):,} chips at "
            f"blinds of {blinds} are {depth:g}; change the stacks, or train a league for that game"
        )


def at_stakes(league: League, game: Game) -> League:
    """The same league, for a game that `check_stakes` allows."""
    if not isinstance(game, Holdem):
        return league
    config, *parts = (
        each.model_copy(update={"game": game.spec}) for each in (league.config, *league.parts)
    )
    return replace(league, config=config, parts=tuple(parts))
