"""What every iterative solver offers."""

from typing import Protocol

from league.solvers.sequence_form.form import Profile
from league_base.arrays import Array


class Iterative(Protocol):
    iterations: int

    def run(self, count: int) -> None:
        """Do `count` more iterations. How a run is cut into calls never changes its result."""


class Solver(Iterative, Protocol):
    def profile(self) -> Profile:
        """The answer so far."""

    def state(self) -> dict[str, Array]:
        """All that a new solver needs, beside `iterations`, to go on exactly as this one would."""

    def restore(self, state: dict[str, Array]) -> None: ...


def copy_into(own: dict[str, Array], saved: dict[str, Array]) -> None:
    """Restore a state of fixed shapes. Kernels check no bounds, so a mismatch must stop here."""
    for name, array in own.items():
        if name not in saved or saved[name].shape != array.shape:
            raise ValueError(f"its table '{name}' does not fit the game")
        array[...] = saved[name]
