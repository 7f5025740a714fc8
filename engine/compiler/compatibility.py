"""What we rely on in Numba, NumPy and Python that they do not promise to keep.

An override that Numba no longer calls would go unnoticed, and a wrong offset would corrupt memory.
"""

import ctypes
import inspect
import pkgutil
import sys
from collections.abc import Iterator

import numba
import numpy as np

CLOCK = "PyTime_PerfCounterRaw" if sys.version_info >= (3, 13) else "_PyTime_GetPerfCounter"
"""The C function behind `time.perf_counter`, which needs no GIL."""

DATA_OFFSET = object.__basicsize__ + np.dtype(np.intp).itemsize
"""Of `obval` in NumPy's public `PyVoidScalarObject`: it follows the object's head and size."""

HOOKS = {
    "caching:CompileResultCacheImpl.__init__": (2, "_locator_classes from_function"),
    "caching:FunctionCache.__init__": (2, "_impl_class _impl _cache_file get_cache_path"),
    "caching:FunctionCache._guard_against_spurious_io_errors": (1, ""),
    "caching:FunctionCache.load_overload": (3, "_guard_against_spurious_io_errors"),
    "caching:FunctionCache.save_overload": (3, "_guard_against_spurious_io_errors"),
    "caching:IndexDataCacheFile._load_data": (2, "_data_path"),
    "caching:IndexDataCacheFile._load_index": (1, "_index_path"),
    "caching:IndexDataCacheFile._open_for_write": (2, ""),
    "caching:IndexDataCacheFile._save_data": (3, "_open_for_write"),
    "caching:IndexDataCacheFile._save_index": (2, "_open_for_write"),
    "caching:IndexDataCacheFile.load": (2, "_load_index _load_data"),
    "caching:IndexDataCacheFile.save": (3, "_save_index _save_data"),
    "caching:UserWideCacheLocator.from_function": (2, ""),
    "codegen:JITCodeLibrary._get_module_for_linking": (1, ""),
    "codegen:JITCodeLibrary._optimize_final_module": (1, "_final_module"),
    "codegen:JITCodeLibrary._raise_if_finalized": (1, "_finalized"),
    "codegen:JITCodeLibrary.finalize": (1, "_optimize_final_module _get_module_for_linking"),
    "compiler:Compiler.compile_extra": (2, "state"),
    "registry:CPUDispatcher.compile": (2, "_cache"),
    "registry:CPUDispatcher.get_call_template": (3, ""),
    "registry:CPUDispatcher.typeof_pyval": (2, ""),
    "typed_passes:NativeLowering.run_pass": (2, "library"),
}
"""Methods in `numba.core`: how many parameters each has, and the attributes that it must use."""


def check_compatibility() -> None:
    if changes := ", ".join(_changes()):
        raise ImportError(
            f"microrts-bot cannot compile its kernels with Numba {numba.__version__}, NumPy "
            f"{np.__version__} and Python {sys.version.split()[0]}, which have changed {changes}. "
            "Install it in a new environment, with older versions if this message stays."
        )


def _changes() -> Iterator[str]:
    yield from (f"numba.core.{name}" for name in HOOKS if not _is_unchanged(name, *HOOKS[name]))
    if not hasattr(ctypes.pythonapi, CLOCK):
        yield f"the C function {CLOCK}"
    record = (records := np.zeros(1, [("field", np.int64)]))[0]
    if ctypes.c_void_p.from_address(id(record) + DATA_OFFSET).value != records.ctypes.data:
        yield "the layout of NumPy's record scalars"


def _is_unchanged(name: str, parameter_count: int, attributes: str) -> bool:
    try:
        method = pkgutil.resolve_name(f"numba.core.{name}")
        used = inspect.unwrap(method).__code__.co_names
    except (AttributeError, ImportError):
        return False
    parameters = inspect.signature(method).parameters
    return len(parameters) == parameter_count and set(attributes.split()) <= set(used)
