"""Compiling a function with Numba, and keeping the machine code wherever that is possible.

Numba's own `cache` option fails when it finds no place to write, or when writing fails. Here that only
costs the time to compile again.
"""

import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic

from wordkin.runtime.cache import cache_path, lasting_folder

_UNUSABLE = (OSError, EOFError, pickle.UnpicklingError)

# Taken by position, because Numba has renamed them.
_InNumbaCacheDir, _BesideSource = CompileResultCacheImpl._locator_classes[:2]


class _InUsersCache(_BesideSource):  # type: ignore[misc, valid-type]
    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        self._cache_path = str(cache_path("kernels") / self.get_suitable_cache_subpath(file))

    def ensure_cache_path(self) -> None:
        lasting_folder("kernels")  # makes it private, or says that it cannot be written
        super().ensure_cache_path()


class _ReadOnly(_BesideSource):  # type: ignore[misc, valid-type]
    """What was compiled before the install became read-only, as in a container's image, still loads."""

    def ensure_cache_path(self) -> None:
        pass


class _Places(CompileResultCacheImpl):
    _locator_classes = (_InNumbaCacheDir, _BesideSource, _InUsersCache, _ReadOnly)


class _Cache(FunctionCache):
    _impl_class = _Places

    def __init__(self, function: Callable[..., Any], allocates: bool) -> None:
        super().__init__(function)
        self._allocates = allocates

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own would first import all that compiling needs, SciPy too, which takes a quarter of a second."""
        if self._allocates:
            rtsys.initialize(context)
        with suppress(*_UNUSABLE):
            return self._load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except _UNUSABLE:
            with suppress(OSError):
                self.flush()  # the list of files is saved first, and may now point to older code


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`njit` with these options, and cached."""

    def decorate(function: Callable[..., Any]) -> Any:
        compiled = njit(**options)(function)
        with suppress(RuntimeError):  # it has no source file, by which Numba would find its code again
            compiled._cache = _Cache(function, allocates=options.get("_nrt", True))
        return compiled

    return decorate


# For a loop that allocates nothing and raises nothing. It compiles sooner, and loads without Numba's runtime.
BARE = {"nogil": True, "_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}
bare_kernel = kernel(**BARE)
inner = njit(no_cpython_wrapper=True, **BARE)  # only a kernel calls it
at = np.uint64  # an unsigned index needs no check for wrapping around


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """In a kernel, ask for `array[index]` to be brought into the cache. It may lie outside the array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep, data

    return types.void(array, types.int64), generate
