"""The bodies of requests and replies, from which the OpenAPI spec is made."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from league.agents.advice import Advice
from league.agents.agent import Strategy
from league.agents.poker.counters import MAX_MEMORY
from league.agents.poker.earlier_hands import EarlierHand
from league.evaluation.analysis.review import Analysis
from league.serving.http.settings import MAX_BATCH, MAX_MOVES, MAX_RECORD, MAX_TEXT

_LARGEST_SEED = 2**63 - 1


def _digits_as_text(value: Any) -> Any:
    """Columns, cells and dice are often sent as numbers."""
    return str(value) if type(value) is int else value


def _text(longest: int) -> Any:
    plain = Annotated[str, Field(max_length=longest)]
    return Annotated[plain, BeforeValidator(_digits_as_text, json_schema_input_type=plain | int)]


Word: Any = _text(200)
Text: Any = _text(MAX_TEXT)
WholeRecord: Any = _text(MAX_RECORD)
SearchKey = Literal["exploration", "prior_temperature", "root_temperature"]
Moves: Any = Text | Annotated[list[Word], Field(max_length=MAX_MOVES)]
Stack = Annotated[
    float | None,
    Field(description="Hold'em: what each player begins with, in big blinds. See /v1/leagues."),
]


class _Game(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    league: Word | None = Field(None, description="Needed if several are served.")
    position: Text | None = Field(None, description="Where to start, such as a FEN or an SGF.")
    moves: Moves | None = Field(None, description="From there, in the game's usual notation.")
    stack: Stack = None


class _Situation(_Game):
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
    chart: bool = Field(
        False,
        description="Hold'em: add the range's 13×13 chart. Without a `hand`, the candidates are "
        "then the whole range's.",
    )
    level: int | None = Field(None, ge=1, le=10, description="Below 10, weaker and varied play.")
    search: dict[SearchKey, Annotated[float, Field(ge=0.1, le=10)]] | None = Field(
        None, description="Settings of the search, in place of the league's own."
    )
    earlier: list[EarlierHand] | None = Field(
        None,
        max_length=MAX_MEMORY,
        description="Poker: finished hands against this opponent, oldest first. They choose the "
        "member, so send the same ones throughout a hand.",
    )
    session: Word | None = Field(
        None,
        description="Any name that others cannot guess. The search goes on from that session's "
        "last one, so a tree search's answer then depends on more than the position.",
    )


class AnalysisRequest(_Game):
    model_config = ConfigDict(json_schema_extra={"examples": [{"moves": "44536"}]})

    text: WholeRecord | None = Field(
        None, description="A PGN, an SGF or moves, in place of `position` and `moves`."
    )
    game: int | None = Field(None, ge=1, le=10_000, description="Which of the text's games.")
    simulations: int | None = Field(None, ge=1, description="The budget for each position.")
    rule: Word | None = Field(None, description="The selector's rule.")


class BatchRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    requests: list[AdviceRequest] = Field(min_length=1, max_length=MAX_BATCH)


class PositionRequest(_Situation):
    text: WholeRecord | None = Field(
        None, description="A FEN, PGN, SGF or moves, in place of `position` and `moves`."
    )
    deal: int | None = Field(
        None,
        ge=0,
        le=_LARGEST_SEED,
        description="Deal the hands and make chance's moves from this seed. `moves` then lists "
        "the players' own actions only, secret ones included.",
    )
    seat: int | None = Field(
        None, ge=0, le=1, description="Whose `hand` it is, if not the mover's."
    )
    shown: Word | None = Field(
        None, description="At a showdown, with `seat` and `hand`: the other seat's, for `result`."
    )
    details: bool = Field(False, description="Add `history`, and all that the page draws.")
    count: bool = Field(False, description="Go, with `details`: count an unfinished game too.")


class ChartCell(BaseModel):
    hand: str = Field(description="Such as AKs, AKo or QQ.")
    combos: float = Field(description="Each counts by its own chance of playing the moves so far.")
    play: dict[str, float] | None = Field(description="Each move's share; null with no combos.")


class Chart(BaseModel):
    """How the mover plays its whole range. It does not depend on the `hand`."""

    board: str
    moves: str
    player: str
    pot: int = Field(description="In chips.")
    actions: dict[str, str] = Field(description="Each move in words.")
    play: dict[str, float] | None = Field(description="Each move's share of the range.")
    grid: list[list[ChartCell]] = Field(description="Aces first; suited hands above the diagonal.")


@dataclass(frozen=True, kw_only=True)
class AdviceReply(Advice):
    """Values are for `player`, the side to move, in the game's payoff units."""

    point_of_view: Annotated[str, Field(description="The name of `player`, such as White.")]
    reason: Annotated[str, Field(description="Why this member's move was chosen.")]
    league: str
    version: Annotated[str, Field(description="Of the league that gave this answer.")]
    warnings: list[str]
    strategy: Annotated[Strategy | None, Field(description="Hand, then move, then probability.")]
    stack: Annotated[float | None, Field(description="Hold'em: at the start, in big blinds.")]
    pot: Annotated[float | None, Field(description="Hold'em: in big blinds, with all bets.")]
    big_blind: Annotated[int | None, Field(description="In chips, as moves and values are.")]
    exploitability_share: Annotated[
        float | None, Field(description="Hold'em: of the pot, within the tree that was searched.")
    ]
    chart: Chart | None  # type: ignore[assignment]


@dataclass(frozen=True, kw_only=True)
class AnalysisReply(Analysis):
    league: str
    version: str
    warnings: list[str]


class Problem(BaseModel):
    detail: str = Field(description="The cause, and the remedy.")


class Failure(Problem):
    status: int = Field(description="What this request alone would have been answered with.")


class BatchReply(BaseModel):
    results: list[AdviceReply | Failure] = Field(description="In the order of the requests.")


class PlayedMove(BaseModel):
    player: Literal[0, 1, "chance"]
    label: str = Field(description="As players say it, such as Nf3 or raise to 2.5 bb.")
    number: str | None = Field(description="In chess: 12. or 12...")


class RecordFacts(BaseModel):
    players: tuple[str, str] | None
    result: str | None


class PositionReply(BaseModel):
    league: str
    position: str | None = Field(description="Where `moves` start.")
    stack: float | None = Field(description="Hold'em: the shorter at the start, in big blinds.")
    moves: list[str] = Field(description="The public history, by each move's standard name.")
    current: str | None = Field(description="The position reached, if the game has a notation.")
    board: str = Field(description="The same as lines of text.")
    view: dict[str, Any] | None = Field(description="What the page draws. It may change.")
    player: Literal[0, 1, "chance"] | None
    number: str | None = Field(description="Of the next move, in chess: 12. or 12...")
    finished: bool
    result: float | None = Field(description="Player 0's payoff, once it is known.")
    legal_moves: list[str] = Field(description="Public moves; with a hand or a deal, the mover's.")
    probabilities: list[float] | None = Field(description="Of `legal_moves`, if chance moves.")
    hands: list[str] = Field(description="The private states that the mover may have.")
    secret_moves: dict[str, str] = Field(description="What others see of each secret move.")
    dealt: list[str] | None = Field(description="With `deal`: each player's private state.")
    is_hidden: bool = Field(description="Whether the game hides information.")
    hand: str | None = Field(description="The request's, by its standard name.")
    shown: str | None = Field(description="Likewise.")
    shown_hands: list[str] = Field(description="At a showdown: what `shown` may be.")
    seat_hands: list[str] = Field(description="With `seat`: the private states that it may have.")
    next_hands: dict[str, str] = Field(description="The mover's hand after each secret move.")
    history: list[PlayedMove] | None = Field(description="With `details`: one for each move.")
    record: RecordFacts | None = Field(description="With `text`: what it says of the game.")
    warnings: list[str]


class LeagueFacts(BaseModel):
    name: str
    game: str
    version: str = Field(description="Learner steps, then a checksum of the league.")
    members: int
    counters: dict[str, int] = Field(
        description="Poker: a further member for each kind of opponent."
    )
    games: int = Field(description="Of self-play.")
    learner_steps: int
    hidden_information: bool
    players: list[str]
    max_payoff: float
    stack: float | None = Field(description="Hold'em: of a request that names none, in big blinds.")
    stacks: tuple[float, float] | None = Field(description="The least and the most that one may.")
    big_blind: int | None = Field(description="Hold'em: in chips.")
    rules: list[str] = Field(description="The default comes first.")
    default_simulations: int = Field(description="For a request on its own.")
    batch_simulations: int = Field(description="The default for each request of a batch.")
    max_simulations: int
    max_analysis_simulations: int = Field(description="Over all the moves of a game.")
    stale: bool = Field(description="Whether its file has changed to one that cannot be served.")


class Limits(BaseModel):
    body_bytes: int
    file_bytes: int
    text_characters: int
    moves: int
    batch: int
    seconds: float


class LeaguesReply(BaseModel):
    leagues: list[LeagueFacts]
    limits: Limits


class Status(BaseModel):
    status: Literal["ok", "ready", "warming", "draining"]
