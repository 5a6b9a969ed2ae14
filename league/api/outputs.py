"""Claiming the files that a command on leagues will write."""

from pathlib import Path

from league.api.loading import files_of
from league_base.errors import InputError
from league_base.outputs import Location, Output, Writer
from league_envs.own.library import trusted_paths

_OTHER_FORMATS = {".onnx", ".pt", ".pth", ".ckpt", ".h5", ".keras", ".pb", ".tflite", ".gguf"}
_OTHER_FORMATS |= {".npy", ".npz", ".pkl", ".pickle", ".json", ".yaml", ".zip", ".gz", ".zst"}


def writer_for(command: str, *inputs: object, force: bool) -> Writer:
    """An input is a league, a path, or any spec or setting that may name a file.

    The user's code that a league may run is an input too.
    """
    return Writer(command, [*files_of(*inputs), *trusted_paths()], force)


def claim_league(writer: Writer, location: Location) -> Output:
    """A league has no stamp: it may be the only copy of a training, so only `force` replaces it."""
    output = writer.claim(location)
    if (suffix := Path(location).suffix.lower()) in _OTHER_FORMATS:
        raise InputError(
            f"a league is exported as safetensors, not as {suffix}; name the file "
            f"{Path(location).with_suffix('.safetensors')}"
        )
    return output
