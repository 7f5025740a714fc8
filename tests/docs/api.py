"""Makes docs/api.md from the docstrings. `python -m tests.docs.api` renews it."""

import ast
import inspect
import textwrap
from importlib import import_module

from bot.docstrings import attribute_docs
from tests.docs.pages import ROOT

PAGE = ROOT / "docs/api.md"
PUBLIC = {
    "bot.toolkit": "Bot Commander Simulation",
    "engine.agent": "Agent Thoughts Alternative Option PlanNode",
    "engine.budget": "Deadline",
    "engine.game": "Game",
    "engine.state": "State Unit Underway",
    "engine.orders": "Order Action Direction Rejection",
    "engine.table": "Table UnitType builtin_table",
    "engine.maps": "own_map from_drawing",
    "engine.fog": "view visible_cells",
    "bot.rl.env": "MicroRtsEnv MicroRtsVectorEnv",
    "bot.rl.parallel": "MicroRtsParallelEnv",
    "bot.rl.settings": "EnvSettings",
    "bot.rl.policy": "PolicyAgent",
    "bot.agents": "load_agent AgentFactory",
    "bot.arena.players": "resolve_player",
    "bot.arena.maps": "resolve_maps",
    "bot.arena.tournament": "Tournament RunOptions run_tournament",
    "bot.arena.runner": "Runner",
    "bot.replay.reader": "open_replay",
    "bot.replay.model": "Replay",
    "bot.replay.arrays": "planes unit_history",
}
"""The one list of the public API: each module, and its names."""

_NEVER_MADE_BY_USERS = ("Commander",)
_HEAD = """# Python API

<!-- Made from the docstrings by `python -m tests.docs.api`. -->

The [tutorial](tutorial.md) and [the page on learning](rl.md) show the main parts in use.

| Module | Names |
|---|---|"""


def page():
    index, parts = [_HEAD], []
    for module_name, names in PUBLIC.items():
        module = import_module(module_name)
        links = (f"[`{name}`](#{name.lower()})" for name in names.split())
        index.append(f"| `{module_name}` | {', '.join(links)} |")
        parts += [f"## {module_name}", inspect.getdoc(module)]
        for name in names.split():
            parts += [f"### {name}", *_described(getattr(module, name))]
    return "\n\n".join(["\n".join(index), *filter(None, parts)]) + "\n"


def _described(defined):
    (tree,) = ast.parse(textwrap.dedent(inspect.getsource(defined))).body
    if isinstance(tree, ast.FunctionDef):
        return [f"`{_signature(tree, tree.name)}`", ast.get_docstring(tree)]
    bases = ", ".join(map(ast.unparse, tree.bases))
    members = filter(None, (_member(defined, node) for node in tree.body))
    return [
        f"`class {tree.name}({bases})`" if bases else f"`class {tree.name}`",
        ast.get_docstring(tree),
        "\n".join(_item(code, text) for code, text in members),
    ]


def _member(owner, node):
    """Its code and its text, unless it is private, or an override with nothing new to say."""
    match node:
        case ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name)]):
            member = ast.unparse(node), attribute_docs(owner).get(name)
        case ast.FunctionDef(name="__init__"):
            member = _signature(node, owner.__name__), ast.get_docstring(node)
            return None if owner.__name__ in _NEVER_MADE_BY_USERS else member
        case ast.FunctionDef(name=name):
            member = _signature(node, name), ast.get_docstring(node)
            if not member[1] and any(hasattr(base, name) for base in owner.__bases__):
                return None
        case _:
            return None
    return None if name.startswith("_") else member


def _signature(function, name):
    decorators = " ".join(map(ast.unparse, function.decorator_list))
    result = ast.unparse(function.returns).strip("'")
    if "property" in decorators:
        return f"{name}: {result}"
    function.args.args = [each for each in function.args.args if each.arg not in ("self", "cls")]
    call = f"{name}({ast.unparse(function.args).replace('=', ' = ')})"
    call = f"classmethod {call}" if "classmethod" in decorators else call
    return call if result == "None" else f"{call} -> {result}"


def _item(code, text):
    return f"- `{code}`" + (f"\\\n{textwrap.indent(text, '  ')}" if text else "")


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
