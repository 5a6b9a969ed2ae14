"""What a study's tables do and do not show, in plain sentences."""

from collections.abc import Collection
from typing import Any, NamedTuple

from league.evaluation.study.tables import HOMOGENEOUS, SINGLE, Row
from league_base.notes import counted

_NEARLY_NONE = 0.03


class Question(NamedTuple):
    """In the texts, {a} and {b} are the arms."""

    measure: str
    control: str | None  # The arm that others are set against; None for each arm itself.
    topic: str
    above: str
    below: str


QUESTIONS = (
    Question(
        "error_ratio",
        HOMOGENEOUS,
        "an arm makes fewer errors on puzzles than {b}",
        "{a} makes more errors on puzzles than {b}",
        "{a} makes fewer errors on puzzles than {b}",
    ),
    Question(
        "hard_solved_ratio",
        HOMOGENEOUS,
        "an arm solves more than {b} of the puzzles that single fails",
        "Of the puzzles that single fails, {a} solves more than {b}",
        "Of the puzzles that single fails, {a} solves fewer than {b}",
    ),
    Question(
        "any_member",
        HOMOGENEOUS,
        "more puzzles are solved by some member than in {b}",
        "More puzzles are solved by some member in {a} than in {b}",
        "Fewer puzzles are solved by some member in {a} than in {b}",
    ),
    Question(
        "agreement",
        HOMOGENEOUS,
        "members agree less often than in {b}",
        "Members agree more often in {a} than in {b}",
        "Members agree less often in {a} than in {b}",
    ),
    Question(
        "agreement_over_copies",
        None,
        "members agree less often than noisy copies of their member 0",
        "In {a}, members agree more often than noisy copies of member 0",
        "In {a}, members agree less often than noisy copies of member 0",
    ),
    Question(
        "error_ratio",
        SINGLE,
        "an arm makes fewer errors than noisy copies of {b}",
        "{a} makes more errors than noisy copies of {b}",
        "{a} makes fewer errors than noisy copies of {b}",
    ),
    Question(
        "as_it_plays",
        SINGLE,
        "a league solves more than {b} does with as many simulations in all",
        "With as many simulations in all, {a} solves more than {b}",
        "With as many simulations in all, {a} solves fewer than {b}",
    ),
    Question(
        "elo",
        SINGLE,
        "a league beats {b} in games",
        "{a} beats {b} in games",
        "{a} loses to {b} in games",
    ),
    Question(
        "opening_elo",
        SINGLE,
        "members chosen by opening beat {b}",
        "In {a}, members chosen by opening beat {b}",
        "In {a}, members chosen by opening lose to {b}",
    ),
    Question(
        "opening_elo_over_member_0",
        None,
        "choosing a member by opening gains over the league's own member 0",
        "In {a}, choosing a member by opening gains over member 0",
        "In {a}, choosing a member by opening is worse than member 0",
    ),
)


def conclude(result: dict[str, Any]) -> dict[str, list[str]]:
    """`shown` holds even though many measures were compared, and `suggested` only taken alone."""
    arms = result["arms"]
    found: dict[str, list[str]] = {"shown": [], "suggested": [], "open": []}
    if lone := [name for name, arm in arms.items() if len(arm["runs"]) == 1]:
        found["open"].append(
            f"Nothing is concluded about {' or '.join(lone)}: with one run, the luck of training "
            "is unknown. Three seeds are the fewest that tell much."
        )
    shares = [arm["solved"]["value"] for arm in arms.values()]
    if min(shares) > 1 - _NEARLY_NONE or max(shares) < _NEARLY_NONE:
        found["open"].append(
            f"These puzzles can hardly tell the arms apart, as each solves nearly "
            f"{'all' if shares[0] > 0.5 else 'none'} of them. Change them, or the simulations."
        )
    for question in QUESTIONS:
        control = control_arm(arms) if question.control == HOMOGENEOUS else question.control
        if control == SINGLE and (question.measure, question.control) == (
            "error_ratio",
            HOMOGENEOUS,
        ):
            continue  # It has a question of its own.
        rows = [
            row
            for row in result["comparisons"]
            if (row["measure"], row["b"]) == (question.measure, control or row["a"])
            and not {row["a"], row["b"]} & set(lone)
        ]
        undecided = []
        for row in rows:
            even = 1 if row["measure"].endswith("ratio") else 0
            if row["low"] <= even <= row["high"]:
                undecided.append(f"{row['a']} {in_words(row)}")
                continue
            claim = question.above if row["value"] > even else question.below
            sentence = f"{claim.format(**row)}: {in_words(row)}."
            found["shown" if row["is_clear"] else "suggested"].append(sentence)
        if undecided:
            found["open"].append(
                f"Whether {question.topic.format(b=control)}: {'; '.join(undecided)}."
            )
    found["open"].append(_limits(result))
    return found


def control_arm(arms: Collection[str]) -> str:
    return HOMOGENEOUS if HOMOGENEOUS in arms else next(iter(arms))


def in_words(row: Row) -> str:
    """A comparison's value and interval, in its own unit."""
    measure, numbers = row["measure"], (row["value"], row["low"], row["high"])
    if measure.endswith("ratio"):
        text = "{:.2f} times ({:.2f} to {:.2f})".format(*numbers)
    elif "elo" in measure:
        text = "{:+.0f} Elo ({:+.0f} to {:+.0f})".format(*numbers)
    else:
        text = "{:+.1f} points ({:+.1f} to {:+.1f})".format(*(100 * each for each in numbers))
    return text.replace("-", "−")


def _limits(result: dict[str, Any]) -> str:
    text = "Whether any of this holds for longer training, deeper search or another game."
    if any(not arm["is_trained_here"] for arm in result["arms"].values()):
        text += " Leagues that were given may differ in the cost of their training."
    if searched := result["puzzles"]["searched"]:
        text += (
            f" The answers of {counted(searched, 'puzzle')} come from a search, and may be wrong."
        )
    return text
