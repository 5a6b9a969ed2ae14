"""Users' game files for the tests, made by editing the examples."""

from pathlib import Path

from league_envs.own import library

EXAMPLES = Path(__file__).parents[2] / "examples"


def edited(folder, example, old="", new="", name=None):
    """A copy of the example with one edit. Its folder is in it, so that its digest is its own."""
    source = (EXAMPLES / example).read_text()
    assert old in source
    path = folder / (name or example)
    path.write_text(f"{source.replace(old, new, 1)}# {folder.name}\n")
    return path


def line_of(path, text):
    return next(n for n, line in enumerate(path.read_text().splitlines(), 1) if text in line)


def install(folder, name, target, group=library.GROUP):
    """As pip would, for a package that lies in `folder`."""
    (record := folder / f"{name.replace('-', '_')}-1.0.dist-info").mkdir()
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(f"[{group}]\n{name} = {target}\n")
