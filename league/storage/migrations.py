"""Upgrades of stored data. Every file passes through `upgrade` as it is read.

So the rest of the program sees only the newest form of each kind. The values here are frozen:
they are those with which the older file last ran, and never follow a preset or a default.
"""

import re
from collections.abc import Callable
from typing import Any

from league_base.arrays import Array

Values = dict[str, Any]
Arrays = dict[str, Array]
Step = Callable[[Values, Arrays], None]  # It changes them in place.


def current_version(kind: str) -> int:
    return 1 + len(_STEPS[kind])


def upgrade(kind: str, version: int, facts: Values, arrays: Arrays) -> None:
    for step in _STEPS[kind][version - 1 :]:
        step(facts, arrays)


# Configs, which leagues, checkpoints and runs all hold

_PLAY_2: Values = {
    "exploration": 1.25,
    "exploration_growth": 0.15,
    "unvisited_penalty": 0.15,
    "prior_temperature": 1.1,
    "root_temperature": 1.15,
    "backup_sharpness": 3.5,
    "forced_share": 0.06,
    "visits_per_leaf": 48.0,
    "keep_tree": True,
    "team_exploration": 1.0,
    "team_temperature": 0.8,
    "uncertainty_power": 1.0,
    "style": 0.0,
}
_PLAY_2_BY_GAME: dict[str, Values] = {
    "chess": {
        "exploration": 1.1,
        "prior_temperature": 1.8,
        "root_temperature": 1.3,
        "team_temperature": 1.0,
    },
    "connect-four": {
        "exploration": 1.5,
        "prior_temperature": 1.3,
        "unvisited_penalty": 0.05,
        "visits_per_leaf": 24.0,
    },
}
_LEAGUE_KEYS_2: dict[str, Values] = {
    "population": {
        "roles": [],
        "selector": None,
        "diversity_features": None,
        "proposing_share": 0.03,
        "proposal_weight": 0.0,
    },
    "network": {"features": 1, "draws": False},
    "search": {
        "exploration_growth": 0.0,
        "root_temperature": 1.0,
        "backup_sharpness": 0.0,
        "forced_share": 0.0,
        "visits_per_leaf": 32.0,
    },
    "gtcfr": {"simulations": 300, "belief_tolerance": 0.0, "doubt": 0.1},
}
_TRAINING_KEYS_2: dict[str, Values] = {
    "self_play": {"book_to_end": False, "restart_share": 0.0},
    "learner": {"warm_up_steps": 20, "earlier_steps": 0, "role_weight": 0.5, "tuned_workers": 2},
    "retention": {"series": 10},
    "cluster": {"inference": "auto", "inference_batch": 1024},
}
_TRAINING_KEYS_3: dict[str, Values] = {
    "self_play": {"deepening_samples": None},
    "learner": {"embedding_share": 1.0, "decay_fades": False},
}


def _config_to_2(config: Values) -> None:
    config.setdefault("recipe", None)
    play = _PLAY_2 | _PLAY_2_BY_GAME.get(config["game"].partition(":")[0], {})
    _fill(config, _LEAGUE_KEYS_2 | {"play": play})


def _config_to_3(config: Values) -> None:
    """The keys that 0.2.0 drops, moves or adds."""
    config.get("gtcfr", {}).pop("by_rounds", None)
    config["play"]["team_at_leaves"] = True
    population = config["population"]
    del population["proposing_share"], population["proposal_weight"]
    if population["selector"] == "run-off":
        population["selector"] = None


def _fill(config: Values, sections: dict[str, Values]) -> None:
    for name, values in sections.items():
        config[name] = values | config.get(name, {})


# Leagues and checkpoints


def _league_to_2(facts: Values, arrays: Arrays) -> None:
    _config_to_2(facts["config"])
    facts |= {"trust": None, "parent": None, "parts": []}


def _league_to_3(facts: Values, arrays: Arrays) -> None:
    for config in facts["config"], *facts["parts"]:
        _config_to_3(config)
    del facts["thresholds"]
    _forget_parents_folder(facts)


def _checkpoint_to_2(facts: Values, arrays: Arrays) -> None:
    """Replay was among the arrays. It becomes one chunk for each table, still held there."""
    _config_to_2(facts["config"])
    facts |= {"parent": None, "replay_chunks": {}}
    for table, total in facts["replay_totals"].items():
        names = [name for name in arrays if name.startswith(f"replay/{table}/")]
        columns = {name.rpartition("/")[2]: arrays.pop(name) for name in names}
        _replay_to_2({}, columns)
        if rows := len(next(iter(columns.values()), ())):
            facts["replay_chunks"][table] = [[total - rows, total]]
            chunk = f"{table}-{total - rows:012d}-{total:012d}"
            arrays |= {f"chunks/{chunk}/{name}": column for name, column in columns.items()}


def _checkpoint_to_3(facts: Values, arrays: Arrays) -> None:
    """Only a run's last checkpoint had a calibration, and only a warm start's had specialists."""
    _config_to_3(facts["config"])
    facts |= {"trust": None, "specialists": []} | facts
    facts.pop("thresholds", None)
    _forget_parents_folder(facts)


def _forget_parents_folder(facts: Values) -> None:
    parent = facts["parent"]
    if parent and not re.match(r"(builtin|untrained|runs|models):", parent["league"], re.I):
        parent["league"] = re.split(r"[/\\]", parent["league"].rstrip("/\\"))[-1]


# Replay


def _replay_to_2(facts: Values, columns: Arrays) -> None:
    """The second test knows our three recipes, since a user's own may have a `worth` too."""
    if "worth" in columns and columns.keys() & {"has_target", "lead_variance", "belief"}:
        columns["evs"] = columns.pop("worth")


# Runs


def _run_to_2(facts: Values, arrays: Arrays) -> None:
    """Both earlier releases wrote version 1, the first with the configs of league version 1."""
    config = facts["config"]
    _config_to_2(config)
    _fill(config, _TRAINING_KEYS_2)
    _fill(config, _TRAINING_KEYS_3)
    _config_to_3(config)
    preset, parent = facts["preset"], facts.get("parent")
    cluster = dict(config["cluster"])
    if not (preset and preset["values"]["cluster"]["learner_cpus"]):
        cluster.pop("learner_cpus", None)  # It was fitted to the machine.
    facts |= {
        "latest": config | {"cluster": cluster},
        "preset": preset and preset["name"],
        "file": {},
        "parent": parent and {key: value for key, value in parent.items() if key != "values"},
    }


_STEPS: dict[str, tuple[Step, ...]] = {
    "league": (_league_to_2, _league_to_3),
    "checkpoint": (_checkpoint_to_2, _checkpoint_to_3),
    "replay": (_replay_to_2,),
    "anchor": (),
    "study": (),
    "measures": (),
    "run": (_run_to_2,),
}
