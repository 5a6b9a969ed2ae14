"""A table of a game's kernels that another kernel can take as an argument, and stay cached."""

import hashlib
from dataclasses import dataclass, fields
from functools import cached_property
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core.dispatcher import Dispatcher
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, models, register_model, unbox


@dataclass(frozen=True, kw_only=True, eq=False)
class CompiledRules:
    """Each function is compiled by Numba. Inside a kernel, `rules.play(...)` is a direct call."""

    @cached_property
    def _numba_type_(self) -> "_RulesType":
        """Its name follows the code, so a kernel's disk cache is kept for each game, fresh."""
        digest, seen = hashlib.sha256(), set[Any]()
        for field in fields(self):
            digest.update(_fingerprint(getattr(self, field.name), seen))
        kind = _RulesType(f"{type(self).__name__}({digest.hexdigest()[:20]})")
        _by_name[kind.name] = self
        return kind

    def __getstate__(self) -> dict[str, Any]:
        """Another process has to learn of its type anew."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


def _fingerprint(value: Any, seen: set[Any]) -> bytes:
    """Of what Numba compiles in: a kernel's code, and the kernels and constants that it names."""
    if isinstance(value, np.ndarray):
        return value.tobytes()
    if isinstance(value, tuple):
        return b"(%b)" % b",".join(_fingerprint(each, seen) for each in value)
    if isinstance(value, CodeType):
        return value.co_code + _fingerprint((value.co_consts, value.co_names), seen)
    if not isinstance(value, Dispatcher):
        return repr(value).encode() if isinstance(value, int | float | str | np.number) else b"?"
    function = value.py_func
    if function in seen:
        return function.__qualname__.encode()
    seen.add(function)
    names = function.__code__.co_names
    named = [function.__globals__.get(name) for name in names]
    named += [vars(v).get(name) for v in named if isinstance(v, ModuleType) for name in names]
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    return _fingerprint((function.__code__, *named, *enclosed), seen)


class _RulesType(types.Opaque):
    """It carries no data: the attributes are resolved while a kernel is compiled."""


_by_name: dict[str, CompiledRules] = {}
register_model(_RulesType)(models.OpaqueModel)
unbox(_RulesType)(lambda kind, value, boxing: NativeValue(boxing.context.get_dummy_value()))


@infer_getattr
class _Attributes(AttributeTemplate):
    key = _RulesType

    def generic_resolve(self, kind: _RulesType, name: str) -> Any:
        value = getattr(_by_name[kind.name], name)
        return types.int64 if isinstance(value, int) else types.Dispatcher(value)


@lower_getattr_generic(_RulesType)
def _lower_attribute(context: Any, builder: Any, kind: _RulesType, _: Any, name: str) -> Any:
    value = getattr(_by_name[kind.name], name)
    is_number = isinstance(value, int)
    return context.get_constant(types.int64, value) if is_number else context.get_dummy_value()
