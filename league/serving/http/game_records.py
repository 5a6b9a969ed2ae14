"""A game with its side lines and notes: from a text or a file, and back to one."""

from base64 import b64decode
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from league.evaluation.analysis.marks import Mark
from league.evaluation.formats.registry import formats_of
from league.evaluation.formats.trees import MAX_NODES, GameTree, Node, Verdict
from league.serving.http.positions import read_moves
from league.serving.http.schemas import Stack, Text, Word
from league.serving.http.settings import MAX_FILE_BYTES
from league_base.errors import InputError
from league_envs.core.game import CHANCE, Game

_Value = Annotated[float, Field(ge=-1, le=1)]
_NOTES = "comment", "preface", "glyphs", "properties", "unplayable"


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class MarkedMove(_Strict):
    mark: Mark
    value: _Value
    best_value: _Value
    line: list[Word] = Field(min_length=1, max_length=64, description="From the best move on.")
    san_line: list[Word] | None = None


class RecordNode(_Strict):
    parent: int | None = Field(None, ge=0, description="An earlier node. The first has none.")
    move: Word = ""
    comment: str = ""
    preface: str = Field("", description="A comment before the move.")
    glyphs: list[Annotated[int, Field(ge=0, le=999)]] = Field([], description="As PGN's NAGs.")
    properties: dict[str, list[str]] = Field({}, description="SGF's other properties, raw.")
    unplayable: list[str] = Field([], description="SGF variations that the rules refuse.")
    review: MarkedMove | None = None
    player: Literal[0, 1, "chance"] | None = Field(None, description="In replies, as is `label`.")
    label: str | None = None
    number: str | None = None


class GameRecord(_Strict):
    position: Text | None = None
    tags: dict[Annotated[str, Field(pattern=r"^\w+$")], str] = Field({}, description="As in PGN.")
    header: str | None = Field(None, description="The SGF before the first move.")
    nodes: list[RecordNode] = Field(
        min_length=1,
        max_length=MAX_NODES + 1,
        description="The start, and then the moves. A node's first child goes on with its line.",
    )


class ReadRequest(_Strict):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "4453"}]})

    league: Word | None = None
    text: str | None = Field(None, description="A FEN, PGN, SGF or moves.")
    file: str | None = Field(None, description="In place of `text`: a file's bytes, in Base64.")
    game: int | None = Field(None, ge=1, le=10_000, description="Which of its games.")
    stack: Stack = None


class ReadReply(BaseModel):
    league: str
    record: GameRecord
    games: list[dict[str, str]] = Field(description="The main tags of each game in the text.")
    warnings: list[str]


class WriteRequest(_Strict):
    league: Word | None = None
    record: GameRecord
    stack: Stack = None


class WriteReply(BaseModel):
    league: str
    text: str = Field(description="PGN or SGF, with the marks of the main line's review.")
    warnings: list[str]


def read_record(game: Game, request: ReadRequest) -> dict[str, Any]:
    if (request.text is None) == (request.file is None):
        raise InputError("give either `text` or `file`")
    try:
        content = b64decode(request.file or "", validate=True)
    except ValueError:
        raise InputError("`file` is not Base64") from None
    if max(len(content), len(request.text or "")) > MAX_FILE_BYTES:
        raise InputError(f"it is past the limit of {MAX_FILE_BYTES >> 20} MB; give fewer games")
    formats = formats_of(game)
    if not (text := request.text or formats.decode(content)).strip():
        raise InputError("it is empty")
    record = formats.read_record(text, request.game or 1)
    read_moves(game, record.moves)
    tree = formats.read_tree(record)
    fields = {"position": tree.position, "tags": tree.tags, "header": tree.header}
    return {"record": fields | {"nodes": _rows(tree.root)}, "games": list(formats.titles(record))}


def _rows(root: Node) -> list[dict[str, Any]]:
    rows, parents = [], dict[Node, int]()
    for index, node in enumerate(root.walk()):
        parents |= dict.fromkeys(node.children, index)
        row = {name: note for name in _NOTES if (note := getattr(node, name))}
        if node is not root:
            row |= {"parent": parents[node], "move": node.move, "label": node.label}
            row |= {"player": "chance" if node.player == CHANCE else node.player}
            row |= {"number": node.number, "review": node.review and node.review._asdict()}
        rows.append(row)
    return rows


def write_record(game: Game, request: WriteRequest) -> dict[str, Any]:
    record, nodes = request.record, list[Node]()
    for index, row in enumerate(record.nodes):
        node = Node(row.move, **{name: getattr(row, name) for name in _NOTES})
        node.review = Verdict(**row.review.model_dump()) if row.review else None
        if index and (row.parent is None or row.parent >= index):
            raise InputError(f"node {index} needs an earlier node as its parent")
        if index:
            nodes[row.parent or 0].children.append(node)
        nodes.append(node)
    tree = GameTree(record.position, nodes[0], record.tags, record.header)
    return {"text": formats_of(game).write_tree(tree)}
