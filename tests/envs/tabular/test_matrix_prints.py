"""Matrices as programs print them. Most texts come from those programs themselves."""

import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from league_envs import InputError
from league_envs.tabular.matrix_file import read_matrix

A = np.array([[2.0, -1, 0], [-1, 1, 3], [0, 2, -2]])
PRINTERS = {
    "str": str,
    "repr": repr,
    "float32": lambda a: repr(a.astype(np.float32)),
    "lists": lambda a: str(a.tolist()),
    "tuples": lambda a: str(tuple(map(tuple, a.tolist()))),
    "list of arrays": lambda a: str(list(a)),
    "scalars": lambda a: str(list(map(list, a))),
    "fractions": lambda a: str([list(map(Fraction, row)) for row in a.tolist()]),
    "row by row": lambda a: "\n".join(map(str, a)),
    "json": lambda a: json.dumps({"payoffs": a.tolist()}, indent=1),
    "session": lambda a: f">>> print(A[:9])\n{a}\n>>> ",
    "notebook": lambda a: f"In [3]: A\nOut[3]: \n{a!r}",
    "titled": lambda a: f"Game 2\nPayoff matrix {a}",
    "source": lambda a: f"import numpy as np\nA = np.array(\n  {a.tolist()}  # row 1 first\n)",
    "torch": lambda a: f"tensor({a.tolist()}, device='cuda:0', grad_fn=<AddBackward0>)",
    "tensorflow": lambda a: f"tf.Tensor(\n{a}, shape={a.shape}, dtype=float32)",
    "frame": lambda a: pd.DataFrame(a).to_string(),
    "named frame": lambda a: pd.DataFrame(a).rename("bid {}".format).add_prefix("a ").to_string(),
}


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "game.txt").write_text(text)
        return read_matrix(tmp_path / "game.txt")

    return read


@pytest.mark.parametrize("printer", PRINTERS)
def test_a_print_reads_as_the_matrix_that_was_printed(read, printer):
    rng = np.random.default_rng(0)
    for shape in (2, 2), (3, 3), (2, 5), (12, 3), (3, 25):
        for scale in 1, 1 / 8, 1000:
            payoffs = rng.integers(-99, 99, shape) * scale
            np.testing.assert_array_equal(read(PRINTERS[printer](payoffs)).payoffs, payoffs)


def test_a_data_frame_keeps_its_labels(read):
    game = read(str(pd.DataFrame(A, ["go left", "stay", "go right"], [10, 20, 30])))
    assert list(map(list, game.actions)) == [["go left", "stay", "go right"], ["10", "20", "30"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (str(np.ones((40, 40))), "leaves out payoffs"),
        (pd.DataFrame(np.ones((80, 3))).to_string(max_rows=9, show_dimensions=True), "or cut"),
        (pd.DataFrame(np.ones((2, 30))).to_string(line_width=70), "wrapped"),
        (str(np.arange(10, 58)), "one long list"),
        (f"{A}\n{-A}", "not one matrix"),
        ("[[(1, -1), (2, -2)], [(0, 0), (3, -3)]]", "not one matrix"),
        *[
            (form.format(A.tolist()), "not one matrix")
            for form in ("-np.array({})", "np.array({}).T", "np.transpose(\n{}\n)", "{} * 2")
        ],
        ("[[1 -2, 3], [4 -1, 5]]", "not a number"),
        ("[[0,5 1,5]\n [2,5 3,5]]", "not a number"),
        ("[[1. nan]\n [0. 2.]]", "line 1: 'nan' is not a number"),
        ("[[1, 2],\n [3]]", "line 2, has 1 payoffs"),
        ("[]", "no payoffs"),
    ],
    ids=lambda value: value[:20],
)
def test_a_print_that_is_partial_or_may_be_another_game_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
