"""Typer builds a command's help only when asked, and some pairs of Typer and Click fail there."""

import pytest

from league.cli import _COMMANDS


@pytest.mark.parametrize("command", _COMMANDS)
def test_every_command_has_help(cli, command):
    outcome = cli(command, "--help")
    assert (outcome.code, f"league {command}" in outcome.out) == (0, True)
