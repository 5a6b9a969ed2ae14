"""Writes docs/config.md from the config classes."""

import json
from pathlib import Path

from league.recipes.alphabeta.recipe import AlphaBeta
from league.recipes.presets import full_config
from league.storage.config import OPERATING_KEYS, is_adjustable
from league_base.settings import Settings
from league_envs.own.plugins import Kind

PAGE = Path(__file__).parents[2] / "docs" / "config.md"
OPENING = """# Config reference

A key goes in a YAML file, or after `--set` as in `--set learner.reuse=4`. A game's preset in
`configs/` overrides these defaults. Keys and sections marked * may change when a run resumes.
"""


def is_section(field):
    return isinstance(field.annotation, type) and issubclass(field.annotation, Settings)


def mark(name):
    return " \\*" if name in OPERATING_KEYS or is_adjustable(name) else ""


def plugin_note(field):
    for kind in field.metadata:
        if isinstance(kind, Kind):
            ours = f"One of {', '.join(kind.builtin)}, or" if kind.builtin else "It names"
            return f" {ours} a [plug-in](extending.md)."
    return ""


def table(settings, prefix=""):
    rows = ["| Key | Default | Meaning |", "|---|---|---|"]
    for name, field in settings.model_fields.items():
        if not is_section(field):
            default = "" if field.is_required() else json.dumps(field.default).strip('"')
            choices = [c for c in getattr(field.annotation, "__args__", ()) if isinstance(c, str)]
            meaning = field.description + (f" One of {', '.join(choices)}." if choices else "")
            meaning += plugin_note(field)
            rows.append(f"| `{name}`{mark(prefix + name)} | {default} | {meaning} |")
    return "\n".join(rows) + "\n"


def reference():
    sections = [
        f"## {name}{mark(name)}\n\n{table(field.annotation, name + '.')}"
        for name, field in full_config(AlphaBeta).model_fields.items()
        if is_section(field)
    ]
    return "\n".join([OPENING.replace(" * ", " \\* "), table(full_config()), *sections])


if __name__ == "__main__":
    PAGE.write_text(reference())
