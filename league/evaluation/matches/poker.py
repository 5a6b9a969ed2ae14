"""How poker results are told."""

from typing import Any

from league.evaluation.intervals import Estimate


def in_milli_big_blinds(chips: Estimate, big_blind: int) -> dict[str, Any]:
    mean, low, high = (1000 * amount / big_blind for amount in chips)
    return {"mbb_per_hand": mean, "mbb_interval": [low, high]}


def listed(hands_by_member: dict[str, int]) -> str:
    return ", ".join(f"{member}: {hands:,}" for member, hands in hands_by_member.items())
