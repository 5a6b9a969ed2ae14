"""Choosing where torch runs."""

import torch

from league_envs._util.errors import InputError


def resolve_device(name: str) -> torch.device:
    """`auto` is CUDA where there is one, and else the CPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("device is 'cuda', but torch finds no CUDA device; use 'auto' or 'cpu'")
    return torch.device(name)
