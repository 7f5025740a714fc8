"""The decorators that compile kernels, and their cache.

With `NUMBA_DISABLE_JIT=1` they change nothing, and kernels run as plain Python.
Each of Numba's methods that is overridden here is listed in `compatibility.HOOKS`.
"""

import contextlib
import hashlib
import io
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import numpy as np
from numba import config, types
from numba.core import caching, codegen, compiler, registry

from engine.compiler.cache import kernel_folder
from engine.compiler.lowering import Function, record_pointer

INTERPRETED = bool(config.DISABLE_JIT)

# Kernels never allocate, so they need no reference counts.
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def entry(function: Function) -> Function:
    """A kernel that Python calls. It releases the GIL, and is cached with all that it calls."""
    if INTERPRETED:
        return function
    compiled = _Kernel(function, targetoptions=_OPTIONS | {"nogil": True})
    compiled._cache = _Cache(function)
    return cast(Function, compiled)


def kernel(function: Function) -> Function:
    """A kernel that other kernels call."""
    return _inner(function, forceinline=False)


def inline(function: Function) -> Function:
    """A kernel so small or so hot that it is always merged into its callers."""
    return _inner(function, forceinline=True)


def _inner(function: Function, *, forceinline: bool) -> Function:
    if INTERPRETED:
        return function
    options = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": forceinline}
    return cast(Function, _InnerKernel(function, targetoptions=options, pipeline_class=_ToIr))


class _Kernel(registry.CPUDispatcher):
    def typeof_pyval(self, value: Any) -> Any:
        is_record = isinstance(value, np.void)
        return record_pointer(value.dtype) if is_record else super().typeof_pyval(value)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Compile once, not again for each constant or width of integer that a caller passes."""
        widened = (
            types.int64 if isinstance(each, types.Integer) else types.unliteral(each)
            for each in args
        )
        return super().get_call_template(tuple(widened), kws)


class _InnerKernel(_Kernel):
    """Gets machine code of its own only if Python calls it, as tests do."""

    @cached_property
    def _wrapped(self) -> Any:
        return _Kernel(self.py_func, targetoptions=dict(_OPTIONS))

    def __call__(self, *args: Any) -> Any:
        return self._wrapped(*args)


class _IrLibrary(codegen.JITCodeLibrary):
    """Hands its code on to callers without optimising or assembling it.

    Numba would do both again at each level of calls; here only the entry at the top does.
    """

    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"


class _ToIr(compiler.Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _IrLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _Locator(caching.UserWideCacheLocator):
    """Numba's own cache misses edits to the kernels that a kernel calls, and bounds checking."""

    def __init__(self, function: Callable[..., Any], path: str) -> None:
        super().__init__(function, path)
        self._folder = kernel_folder(path, bounds_checked=bool(config.BOUNDSCHECK))

    @classmethod
    def from_function(cls, function: Callable[..., Any], path: str) -> "_Locator":
        return cls(function, path)

    def get_cache_path(self) -> str:
        return str(self._folder)


class _CacheImpl(caching.CompileResultCacheImpl):
    _locator_classes = (_Locator,)


class _CheckedFiles(caching.IndexDataCacheFile):
    """Each file ends in a checksum. A damaged one counts as missing, and so is written again."""

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (key, data))

    def load(self, key: Any) -> Any:
        # An index that was begun anew can point at the file of another signature.
        stored_key, data = super().load(key) or (None, None)
        return data if stored_key == key else None

    def _load_index(self) -> Any:
        return super()._load_index() if _is_intact(self._index_path) else {}

    def _load_data(self, name: str) -> Any:
        return super()._load_data(name) if _is_intact(self._data_path(name)) else None

    @contextlib.contextmanager
    def _open_for_write(self, path: str) -> Iterator[io.BytesIO]:
        yield (content := io.BytesIO())
        with super()._open_for_write(path) as file:
            # Unpickling stops before the checksum.
            file.write(content.getvalue() + hashlib.sha256(content.getvalue()).digest())


def _is_intact(path: str) -> bool:
    try:
        content = Path(path).read_bytes()
    except OSError:
        return False
    return hashlib.sha256(content[:-_CHECKSUM_BYTES]).digest() == content[-_CHECKSUM_BYTES:]


class _Cache(caching.FunctionCache):
    _impl_class = _CacheImpl

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def _guard_against_spurious_io_errors(self) -> contextlib.suppress:
        """An unwritable cache costs a compile at each start, and nothing more."""
        return contextlib.suppress(OSError)
