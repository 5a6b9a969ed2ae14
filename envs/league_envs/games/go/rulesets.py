"""The rules that records and servers name, as the flags that a state holds."""

import re

from league_base.errors import InputError
from league_envs.games.go import layout as at

TROMP_TAYLOR = 0  # Self-play's
CHINESE = at.DEAD_STONES_REMOVED | at.HANDICAP_BONUS  # For a game that names no rules
JAPANESE = at.DEAD_STONES_REMOVED | at.SIMPLE_KO | at.TERRITORY
_NEW_ZEALAND = at.DEAD_STONES_REMOVED | at.SITUATIONAL_KO
_ING = _NEW_ZEALAND | at.HANDICAP_BONUS

_NAMED = {
    "Chinese": (CHINESE, "chinese|china|cn|中[国國]|중국"),
    "Japanese": (JAPANESE, "japan|jpn?$|korea|kr$|日本|[韩韓][国國]|일본|한국"),
    "AGA": (_ING | at.FIRST_STONE_FREE, "aga|american|bga|british|french"),
    "NZ": (_NEW_ZEALAND, "nz$|newzealand"),
    "GOE": (_ING, "goe$|ing(?:s|rules?|goe|sst)*$|[应應]氏"),
    "Tromp-Taylor": (TROMP_TAYLOR, "tromptaylor|tt$"),
}
# KataGo spells its rules out, as in koSIMPLEscoreAREAtaxNONEsui0whbN.
_KOS = {"POSITIONAL": 0, "SITUATIONAL": at.SITUATIONAL_KO, "SIMPLE": at.SIMPLE_KO}
_SCORINGS = {"AREAtaxNONE": 0, "TERRITORYtaxSEKI": at.TERRITORY}
_BONUSES = {"": 0, "whbN": at.HANDICAP_BONUS, "whbN-1": at.HANDICAP_BONUS | at.FIRST_STONE_FREE}
_SPELLED_OUT = {
    f"ko{ko}score{scoring}sui0{bonus}": at.DEAD_STONES_REMOVED | first | second | third
    for ko, first in _KOS.items()
    for scoring, second in _SCORINGS.items()
    for bonus, third in _BONUSES.items()
}


def parse_rules(name: str) -> int:
    spelled = re.sub("whb0|fpok1", "", name).replace("sui1", "sui0")
    if spelled in _SPELLED_OUT:
        return _SPELLED_OUT[spelled]
    word = re.sub(r"[\W_]", "", name.lower())
    for rules, pattern in _NAMED.values():
        if re.match(pattern, word) and not re.search("ancient|classical|古", word):
            return rules
    raise InputError(f"the rules {name[:60]!r} are not known; name one of {', '.join(_NAMED)}")


def name_of(rules: int) -> str:
    named = {name: flags for name, (flags, _) in _NAMED.items()} | _SPELLED_OUT
    return next(name for name, flags in named.items() if flags == rules)


def handicap_bonus(rules: int, stones: int) -> int:
    """White's points for Black's handicap stones."""
    if stones < 2 or not rules & at.HANDICAP_BONUS:
        return 0
    return stones - bool(rules & at.FIRST_STONE_FREE)
