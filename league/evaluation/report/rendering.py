"""What the reports share: their templates, and the parts that several of them show."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from league.population.league import League
from league_base.arrays import Bools

_MAX_COLUMNS = 200


def render(template: str, **values: Any) -> str:
    loader = PackageLoader("league.evaluation.report")
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    pages.filters["percent"] = "{:.1%}".format
    pages.filters["points"] = lambda share: f"{100 * share:+.1f}".replace("-", "−")
    pages.filters["elo"] = lambda elo: f"{round(elo):+d}".replace("-", "−")
    pages.filters["count"] = "{:,.0f}".format
    return pages.get_template(f"{template}.html").render(**values)


def member_names(league: League) -> list[str]:
    names = map(league.name_of, range(league.members))
    return [name[0].upper() + name[1:] for name in names]


def splitting_puzzles(members: Bools, selector: Bools, ids: Sequence[str]) -> dict[str, Any]:
    """Those that only some `members` [M, P] solve, sampled evenly and grouped by who does."""
    counts, count = members.sum(axis=0), len(members)
    order = np.lexsort([*~members[::-1], -counts])
    split = order[(counts[order] > 0) & (counts[order] < count)]
    shown = split[:: -(-len(split) // _MAX_COLUMNS) or 1]
    return {
        "all": int((counts == count).sum()),
        "none": int((counts == 0).sum()),
        "split": len(split),
        "ids": [ids[row] for row in shown],
        "members": members[:, shown].tolist(),
        "selector": selector[shown].tolist(),
        "alone": (members & (counts == 1)).sum(axis=1).tolist(),
    }
