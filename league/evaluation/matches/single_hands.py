"""The result of hands that someone else deals, so that they come singly and not in pairs."""

from collections.abc import Sequence
from typing import Any

from league.evaluation.matches.elo import estimate_payoff
from league.evaluation.matches.players import Player
from league.evaluation.matches.poker import in_milli_big_blinds
from league_envs import InputError


def result_of(
    player: Player, winnings: Sequence[int], max_payoff: float, big_blind: int
) -> dict[str, Any]:
    chips = estimate_payoff([[won] for won in winnings], max_payoff)
    return {
        "hands": len(winnings),
        "chips": sum(winnings),
        **in_milli_big_blinds(chips, big_blind),
        **({"members": player.hands_by_member()} if player.adapts else {}),
    }


def with_result_so_far(error: InputError, winnings: Sequence[int]) -> InputError:
    if not winnings:
        return error
    return InputError(f"{error} (hands finished: {len(winnings):,}, for {sum(winnings):+,} chips)")
