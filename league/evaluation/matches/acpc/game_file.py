"""A dealer's .game file, as a game of ours."""

import re
from pathlib import Path

from league_base.files import read_text
from league_envs import InputError

_HOLDEM = {
    "numPlayers": [2],
    "numRounds": [4],
    "firstPlayer": [2, 1, 1, 1],
    "numSuits": [4],
    "numRanks": [13],
    "numHoleCards": [2],
    "numBoardCards": [0, 3, 1, 1],
}
_NO_CAP = 255  # raises in a round

Settings = dict[str, tuple[int, list[int]]]  # by lower-case name: the line, and its numbers


def read_game_file(path: Path) -> str:
    """The spec of the file's game, if that is heads-up no-limit hold'em."""
    settings = _read_settings(path)
    if "nolimit" not in settings:
        raise InputError(f"{path} has no line 'nolimit'; league acpc plays no-limit hold'em only")
    for name in (*_HOLDEM, "stack", "blind"):
        if name.lower() not in settings:
            raise InputError(f"{path} has no line for {name}; give the file that the dealer reads")
        line, numbers = settings[name.lower()]
        if name in _HOLDEM and numbers != _HOLDEM[name]:
            wanted = " ".join(map(str, _HOLDEM[name]))
            raise InputError(f"{path}, line {line}: heads-up hold'em needs {name} = {wanted}")
        if name not in _HOLDEM and len(numbers) != 2:
            raise InputError(f"{path}, line {line}: {name} needs a whole number for each player")
    line, caps = settings.get("maxraises", (0, []))
    if min(caps, default=_NO_CAP) < _NO_CAP:
        raise InputError(f"{path}, line {line}: raises cannot be capped; leave maxRaises out")
    (line, (big, small)), (_, stacks) = settings["blind"], settings["stack"]
    if big < small:
        raise InputError(f"{path}, line {line}: the big blind comes first: blind = {small} {big}")
    return f"holdem:stack={stacks[0]}/{stacks[1]},blinds={small}/{big}"


def _read_settings(path: Path) -> Settings:
    settings: Settings = {}
    for number, line in enumerate(read_text(path, max_megabytes=1).splitlines(), start=1):
        words = line.partition("#")[0].lower().replace("=", " ").split()
        if words[:2] == ["end", "gamedef"]:
            break
        if words:
            is_whole = all(re.fullmatch("[0-9]{1,10}", word) for word in words[1:])
            settings[words[0]] = number, list(map(int, words[1:])) if is_whole else []
    return settings
