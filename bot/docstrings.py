"""What a class's source says about its attributes and its constructor's parameters."""

import ast
import inspect
import re
import textwrap
from functools import cache
from itertools import pairwise

_PARAMETER = re.compile(r"^( *)(?::param (?:\S+ )?)?(\w+)(?: \(.*?\))?: +(.+(?:\n\1 +\S.*)*)", re.M)


@cache
def attribute_docs(defined: type) -> dict[str, str]:
    """The string that follows each annotated attribute of the class's own body."""
    (tree,) = ast.parse(textwrap.dedent(inspect.getsource(defined))).body
    assert isinstance(tree, ast.ClassDef)
    docs = {}
    for pair in pairwise(tree.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(ast.Constant(str(text))):
                docs[name] = inspect.cleandoc(text)
    return docs


def parameter_docs(defined: type) -> dict[str, str]:
    """From lines such as `name: meaning` in the docstring of the class or of its constructor."""
    texts = (
        inspect.getdoc(each) or ""
        for each in (defined, inspect.getattr_static(defined, "__init__"))
    )
    return {name: text for _, name, text in _PARAMETER.findall("\n".join(texts))}
