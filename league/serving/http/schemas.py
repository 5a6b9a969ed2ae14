"""The bodies of requests and replies, from which the OpenAPI spec is made."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from league.serving.http.settings import MAX_BATCH, MAX_MOVES, MAX_TEXT
from league.team.advice import Advice
from league.team.agent import Strategy

_LARGEST_SEED = 2**63 - 1


def _digits_as_text(value: Any) -> Any:
    """Columns, cells and dice are often sent as numbers."""
    return str(value) if type(value) is int else value


def _text(longest: int) -> Any:
    plain = Annotated[str, Field(max_length=longest)]
    return Annotated[plain, BeforeValidator(_digits_as_text, json_schema_input_type=plain | int)]


Word: Any = _text(200)
Text: Any = _text(MAX_TEXT)
Moves: Any = Text | Annotated[list[Word], Field(max_length=MAX_MOVES)]


class _Situation(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    league: Word | None = Field(None, description="Needed if several are served.")
    position: Text | None = Field(None, description="Where to start, such as a FEN or an SGF.")
    moves: Moves | None = Field(None, description="From there, in the game's usual notation.")
    hand: Word | None = Field(None, description="The mover's own private state, such as Ks.")
    board: Word | None = Field(None, description="The board cards, if not among the moves.")


class AdviceRequest(_Situation):
    model_config = ConfigDict(json_schema_extra={"examples": [{"moves": "4453"}]})

    simulations: int | None = Field(None, ge=1, description="The whole team's budget.")
    seconds: float | None = Field(None, gt=0, description="A budget in time spent searching.")
    rule: Word | None = Field(None, description="The selector's rule.")
    member: int | None = Field(None, ge=0, description="Ask this member alone.")
    allowed: Moves | None = Field(None, description="Choose among these moves only.")
    seed: int | None = Field(
        None, ge=0, le=_LARGEST_SEED, description="Draws the move from a mixed strategy."
    )
    purify: bool = Field(False, description="Hidden games: keep only the likeliest move.")
    threshold: float | None = Field(
        None, ge=0, le=1, description="Hidden games: drop moves less likely than this."
    )
    strategy: bool = Field(False, description="Hidden games: add the play of every possible hand.")


class BatchRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    requests: list[AdviceRequest] = Field(min_length=1, max_length=MAX_BATCH)


class PositionRequest(_Situation):
    text: Text | None = Field(
        None, description="A FEN, PGN, SGF or moves, in place of `position` and `moves`."
    )
    deal: int | None = Field(
        None,
        ge=0,
        le=_LARGEST_SEED,
        description="Deal the hands and make chance's moves from this seed. `moves` then lists "
        "the players' own actions only, secret ones included.",
    )


@dataclass(frozen=True, kw_only=True)
class AdviceReply(Advice):
    """Values are for `player`, the side to move, in the game's payoff units."""

    point_of_view: Annotated[str, Field(description="The name of `player`, such as White.")]
    reason: Annotated[str, Field(description="Why this member's move was chosen.")]
    league: str
    version: Annotated[str, Field(description="Of the league that gave this answer.")]
    warnings: list[str]
    strategy: Annotated[Strategy | None, Field(description="Hand, then move, then probability.")]


class Problem(BaseModel):
    detail: str = Field(description="The cause, and the remedy.")


class Failure(Problem):
    status: int = Field(description="What this request alone would have been answered with.")


class BatchReply(BaseModel):
    results: list[AdviceReply | Failure] = Field(description="In the order of the requests.")


class PositionReply(BaseModel):
    league: str
    position: str | None = Field(description="Where `moves` start.")
    moves: list[str] = Field(description="The public history, by each move's standard name.")
    current: str | None = Field(description="The position reached, if the game has a notation.")
    board: str = Field(description="The same as lines of text.")
    view: dict[str, Any] | None = Field(description="What the page draws. It may change.")
    player: Literal[0, 1, "chance"] | None
    finished: bool
    result: float | None = Field(description="Player 0's payoff, once it is known.")
    legal_moves: list[str] = Field(description="Public moves; with a hand or a deal, the mover's.")
    probabilities: list[float] | None = Field(description="Of `legal_moves`, if chance moves.")
    hands: list[str] = Field(description="The private states that the mover may have.")
    secret_moves: dict[str, str] = Field(description="What others see of each secret move.")
    dealt: list[str] | None = Field(description="With `deal`: each player's private state.")
    warnings: list[str]


class LeagueFacts(BaseModel):
    name: str
    game: str
    version: str = Field(description="Learner steps, then a checksum of the league.")
    members: int
    games: int = Field(description="Of self-play.")
    learner_steps: int
    hidden_information: bool
    players: list[str]
    max_payoff: float
    rules: list[str] = Field(description="The default comes first.")
    default_simulations: int
    max_simulations: int
    stale: bool = Field(description="Whether its file has changed to one that cannot be served.")


class Limits(BaseModel):
    body_bytes: int
    text_characters: int
    moves: int
    batch: int
    seconds: float


class LeaguesReply(BaseModel):
    leagues: list[LeagueFacts]
    limits: Limits


class Status(BaseModel):
    status: Literal["ok", "ready", "warming", "draining"]
