"""Asking torch which GPUs it can use. One that the driver or Ray counts may not be among them."""

import json
import subprocess
import sys
from functools import cache
from typing import NamedTuple

_ASKING_SECONDS = 120


class Gpus(NamedTuple):
    cards: int = 0
    name: str = ""
    memory: float = 0  # In bytes: the least that one has free.
    fault: str = ""  # Why there are none.

    @property
    def choice(self) -> str:
        """What `auto` makes of them, in words."""
        if not self.cards:
            return f"CPU, since {self.fault}"
        several = f"{self.cards} × " * (self.cards > 1)
        return f"GPU ({several}{self.name}, {self.memory / 1e9:.0f} GB free)"


@cache
def usable_gpus() -> Gpus:
    """It runs a kernel, since torch also lists a GPU that its build has no code for."""
    import torch

    if not torch.cuda.is_available():
        is_built = torch.backends.cuda.is_built()
        lack = "finds no CUDA device" if is_built else "is built without CUDA"
        return Gpus(fault=f"torch {torch.__version__} {lack}")
    try:
        torch.ones(1, device="cuda").add_(1).item()
        cards = [torch.cuda.get_device_properties(n) for n in range(torch.cuda.device_count())]
        memory = min(torch.cuda.mem_get_info()[0], *(card.total_memory for card in cards))
    except RuntimeError as error:
        reason = str(error).strip().partition("\n")[0][:200]
        return Gpus(fault=f"torch {torch.__version__} cannot use the GPU: {reason}")
    return Gpus(len(cards), cards[0].name, memory)


@cache
def gpus_for_others() -> Gpus:
    """The same by a child, for a process that only plans: using a GPU holds some of it for good,
    or in exclusive mode all of it."""
    import torch

    if not torch.cuda.is_available():
        return usable_gpus()
    try:
        answer = subprocess.check_output([sys.executable, "-P", __file__], timeout=_ASKING_SECONDS)
        return Gpus(*json.loads(answer.splitlines()[-1]))
    except subprocess.SubprocessError:
        return Gpus(fault=f"torch {torch.__version__} crashed or hung on trying the GPU")


if __name__ == "__main__":
    print(json.dumps(usable_gpus()))
