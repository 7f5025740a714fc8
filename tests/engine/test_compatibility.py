import ast
import inspect
import pkgutil
import subprocess
import sys

import pytest

from engine.compiler import compatibility, jit
from engine.compiler.compatibility import HOOKS, check_compatibility


def owner_and_method(hook):
    owner, _, method = hook.rpartition(".")
    return pkgutil.resolve_name(f"numba.core.{owner}"), method


@pytest.mark.parametrize("hook", HOOKS)
@pytest.mark.parametrize("changed", [None, lambda a, b, c, d: None], ids=["gone", "parameters"])
def test_a_changed_hook_is_named(monkeypatch, hook, changed):
    monkeypatch.setattr(*owner_and_method(hook), changed)
    with pytest.raises(ImportError, match=hook):
        check_compatibility()


@pytest.mark.parametrize("hook", [name for name, (_, attributes) in HOOKS.items() if attributes])
def test_a_method_that_no_longer_uses_a_hook_is_named(monkeypatch, hook):
    same_parameters = {1: lambda a: None, 2: lambda a, b: None, 3: lambda a, b, c: None}
    monkeypatch.setattr(*owner_and_method(hook), same_parameters[HOOKS[hook][0]])
    with pytest.raises(ImportError, match=hook):
        check_compatibility()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("CLOCK", "PyTime_Removed", "the C function PyTime_Removed"),
        ("DATA_OFFSET", compatibility.DATA_OFFSET + 8, "layout of NumPy's record scalars"),
    ],
)
def test_a_changed_clock_or_layout_is_named(monkeypatch, name, value, message):
    monkeypatch.setattr(compatibility, name, value)
    with pytest.raises(ImportError, match=message):
        check_compatibility()


def test_every_override_and_private_attribute_is_listed():
    listed = {hook.rpartition(".")[2] for hook in HOOKS}
    listed.update(*(attributes.split() for _, attributes in HOOKS.values()))
    classes = [each for each in vars(jit).values() if inspect.isclass(each)]
    overridden = {
        name
        for each in classes
        for name in vars(each)
        if each.__module__ == jit.__name__ and hasattr(each.__base__, name)
    }
    nodes = ast.walk(ast.parse(inspect.getsource(jit)))
    private = {each.attr for each in nodes if getattr(each, "attr", "").startswith("_")}
    unlisted = {name for name in (overridden | private) - listed if not name.startswith("__")}
    assert unlisted - {"_abc_impl"} == {"_folder", "_wrapped"}, "only these two are our own"


def test_the_import_itself_fails():
    program = "import numba.core.caching as c; del c.FunctionCache; import engine.compiler.jit"
    run = subprocess.run([sys.executable, "-P", "-c", program], capture_output=True, text=True)
    message = run.stderr.splitlines()[-1]
    assert message.startswith("ImportError: microrts-bot cannot compile its kernels with Numba")
    assert "caching:FunctionCache" in message
