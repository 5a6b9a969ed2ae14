"""The rules that records, servers and users name, as the flags that a state holds."""

import re
from collections.abc import Mapping
from functools import reduce
from itertools import product
from operator import or_

from league_base.errors import InputError
from league_envs.games.go import layout as at

SELF_PLAY = 0  # Tromp-Taylor, but without suicide
TROMP_TAYLOR = at.SUICIDE_ALLOWED
CHINESE = at.DEAD_STONES_REMOVED | at.HANDICAP_BONUS  # For a game that names no rules
JAPANESE = at.DEAD_STONES_REMOVED | at.SIMPLE_KO | at.TERRITORY
_AGA = CHINESE | at.SITUATIONAL_KO | at.FIRST_STONE_FREE
_NEW_ZEALAND = at.DEAD_STONES_REMOVED | at.SITUATIONAL_KO | at.SUICIDE_ALLOWED
_ING = _NEW_ZEALAND | at.HANDICAP_BONUS
# What a game that names no rules may turn out to have, the least change first.
UNNAMED = [CHINESE | more for more in (0, at.SIMPLE_KO, at.SUICIDE_ALLOWED)]
UNNAMED += [CHINESE | at.SIMPLE_KO | at.SUICIDE_ALLOWED]

_NAMED = {
    "Chinese": (CHINESE, "chinese|china|cn|中[国國]|중국"),
    "Japanese": (JAPANESE, "japan|jpn?$|korea|kr$|日本|[韩韓][国國]|일본|한국"),
    "AGA": (_AGA, "aga|american|bga|british|french"),
    "NZ": (_NEW_ZEALAND, "nz(?:rules?)?$|newzealand"),
    "GOE": (_ING, "goe$|(?:simplified)?ing(?:s|rules?|goe|sst)*$|[应應]氏"),
    "Tromp-Taylor": (TROMP_TAYLOR, "tromptaylor|tt$"),
}
_OTHER_COUNTS = re.compile("ancient|classical|古|button")

# Each rule under KataGo's name for it, with the flags of each of its values.
_CHOICES: dict[str, dict[str, int]] = {
    "ko": {"POSITIONAL": 0, "SITUATIONAL": at.SITUATIONAL_KO, "SIMPLE": at.SIMPLE_KO},
    "scoring": {"AREA": 0, "TERRITORY": at.TERRITORY},
    "suicide": {"FALSE": 0, "TRUE": at.SUICIDE_ALLOWED},
    "whiteHandicapBonus": {
        "0": 0,
        "N": at.HANDICAP_BONUS,
        "N-1": at.HANDICAP_BONUS | at.FIRST_STONE_FREE,
    },
}


def parse_rules(name: str) -> int:
    spelled = re.sub("whb0|button0|fpok1", "", name.lower())
    if spelled in _SPELLED_OUT:
        return _SPELLED_OUT[spelled]
    word = re.sub(r"[\W_]", "", name.lower())
    for rules, pattern in _NAMED.values():
        if re.match(pattern, word) and not _OTHER_COUNTS.search(word):
            return rules
    raise InputError(f"the rules {name[:60]!r} are not known; name one of {', '.join(_NAMED)}")


def name_of(rules: int) -> str:
    return next((name for name, (flags, _) in _NAMED.items() if flags == rules), _spell(rules))


def describe(rules: int) -> dict[str, str | bool]:
    """As KataGo's `kata-get-rules` does."""
    values = {
        rule: next(value for value, flags in choices.items() if flags == rules & _mask(rule))
        for rule, choices in _CHOICES.items()
    }
    tax = "SEKI" if rules & at.TERRITORY else "NONE"
    return {**values, "suicide": values["suicide"] == "TRUE", "tax": tax, "hasButton": False}


def amend(rules: int, changes: Mapping[str, object]) -> int:
    """`changes` has some of the keys that `describe` gives."""
    wanted = {rule.lower(): str(value).upper() for rule, value in changes.items()}
    wanted.pop("friendlypassok", None)  # A matter of manners, not of the rules
    for rule, choices in _CHOICES.items():
        if (value := wanted.pop(rule.lower(), None)) is not None:
            if value not in choices:
                raise InputError(f"{rule} is one of {', '.join(choices)}, not {value[:20]}")
            rules = rules & ~_mask(rule) | choices[value]
    fixed = {rule.lower(): str(value).upper() for rule, value in describe(rules).items()}
    for rule, value in wanted.items():
        if fixed.get(rule) != value:
            raise InputError(
                f"cannot play by {rule[:20]} {value[:20]}; set any of {', '.join(_CHOICES)}"
            )
    return rules


def handicap_bonus(rules: int, stones: int) -> int:
    """White's points for Black's handicap stones."""
    if stones < 2 or not rules & at.HANDICAP_BONUS:
        return 0
    return stones - bool(rules & at.FIRST_STONE_FREE)


def _mask(rule: str) -> int:
    return reduce(or_, _CHOICES[rule].values())


def _spell(rules: int) -> str:
    """As in KataGo's records. Where a pass is not "friendly", every stone counts as alive."""
    named = describe(rules)
    bonus = f"whb{named['whiteHandicapBonus']}".replace("whb0", "")
    passing = "" if rules & at.DEAD_STONES_REMOVED else "fpok0"
    suicide = f"sui{int(named['suicide'])}"
    return "ko{ko}score{scoring}tax{tax}".format(**named) + suicide + bonus + passing


_PARTS = [*(choices.values() for choices in _CHOICES.values()), (0, at.DEAD_STONES_REMOVED)]
_SPELLED_OUT = {_spell(rules).lower(): rules for rules in map(sum, product(*_PARTS))}
