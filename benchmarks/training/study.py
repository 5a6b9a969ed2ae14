"""A diversity study's headline figures, and the CPU time of each of its stages.

python -m benchmarks.training.study connect-four FOLDER --max-simulations 6000000 --limit 600
python -m benchmarks.training.study examples/small_othello.py FOLDER

It runs in one process, and resumes. A finished study is only read, so its stages then cost nothing.
"""

import argparse
import re
import time
from collections import Counter
from pathlib import Path

import league
from league.evaluation.study.conclusions import in_words

HEADLINES = (
    ("error_ratio", "homogeneous", "errors, over homogeneous's"),
    ("hard_solved_ratio", "homogeneous", "solved where single fails, over homogeneous's"),
    ("opening_elo", "single", "chosen by opening, over single"),
    ("opening_elo_over_member_0", None, "chosen by opening, over member 0"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset")
    parser.add_argument("out", type=Path)
    parser.add_argument("--max-simulations", type=int)
    parser.add_argument("--minutes", type=float)
    parser.add_argument("--puzzles", type=Path)
    parser.add_argument("--only", nargs="+")
    for name in "seeds", "limit", "simulations", "games":
        parser.add_argument(f"--{name}", type=int)
    given = {key: value for key, value in vars(parser.parse_args()).items() if value is not None}
    work = {key: given.pop(key) for key in given.keys() & {"max_simulations"}}
    seconds, stage, began = Counter[str](), "Checking", time.process_time()

    def note(text: str) -> None:
        nonlocal stage, began
        seconds[stage] += time.process_time() - began
        stage, began = re.sub(r"^[\d,]+ of [\d,]+ ", "", text), time.process_time()

    result = league.study(given.pop("preset"), overrides=work, workers=1, on_progress=note, **given)
    note("")
    for stage, spent in seconds.items():
        print(f"{spent:7.1f} CPU s  {stage}")
    for measure, control, title in HEADLINES:
        for row in result["comparisons"]:
            if (row["measure"], row["b"]) == (measure, control or row["a"]):
                print(f"{row['a']}, {title}: {in_words(row)}")


if __name__ == "__main__":
    main()
