"""The settings of an alpha-beta search."""

from pydantic import Field

from league_base.settings import Settings


class SearchSettings(Settings):
    sharpness: float = Field(
        1.0, gt=0, le=10, description="In play, multiplies atanh(value): deep search converts more."
    )
    prune: bool = Field(True, description="With false, every move gets the whole depth.")
    margin: float = Field(
        48.0, ge=1, le=4000, description="Pruning's allowance for a ply. 40 is a value of 0.1."
    )
    reduction: float = Field(
        0.48, ge=0, le=4, description="A late move loses this · ln(depth) · ln(its number) plies."
    )
