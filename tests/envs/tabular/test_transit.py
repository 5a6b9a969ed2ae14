import numpy as np
import pytest

import league

STEPS = {"stay": 0, "n": -1j, "s": 1j, "e": 1, "w": -1}
STEPS |= {a + b: STEPS[a] + STEPS[b] for a in "ns" for b in "ew"}


def whereabouts(table, who, cells, steps):
    """The chance of each cell at each step, by following the rules forward."""
    for step in range(1, steps + 1):
        yield cells
        after = {}
        for cell, chance in cells.items():
            for action, share in table[
                f"{who} step {step} at {cell.real:.0f},{cell.imag:.0f}"
            ].items():
                for target, odds in (
                    [] if action == "stop" else [(cell + STEPS[action], 0.9), (cell, 0.1)]
                ):
                    after[target] = after.get(target, 0) + chance * share * odds
        cells = after


def test_the_payoff_of_random_strategies_matches_the_rules():
    rng, names = np.random.default_rng(0), league.solve("transit:width=2", iterations=1).strategy
    table = {
        name: dict(zip(row, rng.dirichlet(np.ones(len(row))).tolist(), strict=True))
        for name, row in names.items()
    }
    starts = {1j * row: table["evader start"][f"row {row}"] for row in range(2)}
    walks = whereabouts(table, "patroller", {2 + 0j: 1}, 8), whereabouts(table, "evader", starts, 8)
    expected = sum(
        chance * (patroller.get(cell, 0) + (-1 if cell.real == 3 else 0.02))
        for patroller, evader in zip(*walks, strict=True)
        for cell, chance in evader.items()
    )
    assert league.assess(table, "transit:width=2").value == pytest.approx(expected)


def test_it_is_listed_and_shown_but_only_for_the_solvers(cli):
    listing = cli("games", "--json").json
    assert "transit" in [game["name"] for game in listing["games"]]
    assert {"FILE.efg", "openspiel:NAME"} <= set(listing["forms"])
    assert cli("show", "transit:width=1").out.startswith("E P\n")
    assert "league solve" in cli("show", "transit", "--moves", "e").refusal
    assert "league solve" in cli("advise", "untrained:transit").refusal
