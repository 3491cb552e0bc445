"""Writes docs/api.md from the signatures and docstrings of everything that navplugin exports."""

import ast
import dataclasses
import enum
import inspect
import re
import textwrap
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import navplugin

PAGE = Path(__file__).with_name("api.md")
MADE_BY_GAMES = ("Baking", "Layout", "NavPlugin", "Settings", "World")  # the rest are only ever returned
SPECIAL = ("__await__", "__contains__", "__getitem__", "__iter__", "__len__")
INTRODUCTION = """# API reference

All of these are imported from `navplugin`. Nothing else in the package is public, and neither is a constructor that is
not shown here. `python docs/make_reference.py` writes this page from the docstrings.

A point goes in as any 2 or 3 numbers, and comes out as `Xyz`, a tuple of 3. A place is a point, a room, an area, or the
name of one. Time is in seconds, and lengths are in the game's own units.
"""


def exported() -> dict[str, Any]:
    """Return the public classes and functions, by name."""
    return {name: getattr(navplugin, name) for name in navplugin.__all__}


def parameters(function: Callable[..., Any]) -> str:
    """Return a callable's parameters and their defaults, in brackets."""
    kept = [each for each in inspect.signature(function).parameters.values() if each.name not in ("self", "cls")]
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in kept]))


def returned(function: Callable[..., Any]) -> str:
    """Return a function's result type as its source spells it."""
    node = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    assert isinstance(node, ast.FunctionDef)
    return ast.unparse(node.returns).strip("'") if node.returns else "None"


def members(owner: type) -> Iterator[tuple[str, Any]]:
    """Yield a class's public methods and properties, but not those that it inherits from another public class."""
    inherited = {each for base in owner.__mro__[1:] if base in exported().values() for each in base.__mro__}
    found: dict[str, Any] = {}
    for base in owner.__mro__:
        if base not in inherited and base.__module__.startswith("navplugin"):
            for name, member in vars(base).items():
                found.setdefault(name, member.__func__ if isinstance(member, classmethod | staticmethod) else member)
    for name, member in found.items():
        is_public = not name.startswith("_") or name in SPECIAL
        if is_public and (isinstance(member, property) or inspect.isfunction(member)):
            yield name, member


def fields(owner: type) -> dict[str, str]:
    """Return an enum's members or a dataclass's public fields, each with the string that follows it, if any."""
    if issubclass(owner, enum.Enum):
        names = list(owner.__members__)
    else:
        names = [each.name for each in dataclasses.fields(owner)] if dataclasses.is_dataclass(owner) else []
    definition = ast.parse(inspect.getsource(owner)).body[0]
    assert isinstance(definition, ast.ClassDef)
    notes = {
        re.split(r"\W", ast.unparse(node))[0]: " ".join(str(note.value.value).split())
        for node, note in pairwise(definition.body)
        if isinstance(note, ast.Expr) and isinstance(note.value, ast.Constant)
    }
    return {name: notes.get(name, "") for name in names if not name.startswith("_")}


def prose(thing: Any) -> str:
    """Return a docstring as Markdown, with its arguments or attributes as a list."""
    text = re.sub(r"(?m)^(Args|Keyword Args|Attributes):\n", "", inspect.getdoc(thing) or "")
    text = re.sub(r"(?m)^(Returns|Raises):\n +", r"\1: ", text)
    return re.sub(r"(?m)^ {8}", "  ", re.sub(r"(?m)^ {4}(\**\w+): ", r"- `\1`: ", text))


def describe_member(name: str, member: Any) -> str:
    """Return the entry of a method or a property."""
    if isinstance(member, property):
        assert member.fget
        title = f"**`{name}`**: `{returned(member.fget)}`"
    else:
        title = f"**`{name}`**`{parameters(member)} -> {returned(member)}`"
    return f"{title}\\\n{prose(member)}"


def describe(name: str, thing: Any) -> Iterator[str]:
    """Yield the paragraphs about a class or a function."""
    yield f"## {name}"
    if not isinstance(thing, type):
        yield describe_member(name, thing)
        return
    if name in MADE_BY_GAMES:
        yield f"`{name}{parameters(thing)}`"
    yield prose(thing)
    for base in thing.__bases__:
        if base in exported().values():
            yield f"It has all that [{base.__name__}](#{base.__name__.lower()}) has."
    unlisted = {field: note for field, note in fields(thing).items() if f"- `{field}`" not in prose(thing)}
    if any(unlisted.values()):
        yield "\n".join(f"- `{field}`: {note}" for field, note in unlisted.items())
    elif unlisted:
        yield ", ".join(f"`{field}`" for field in unlisted)
    yield from (describe_member(*each) for each in members(thing))


def page() -> str:
    """Return the whole reference."""
    contents = textwrap.fill(" · ".join(f"[{name}](#{name.lower()})" for name in exported()), 120)
    entries = [paragraph for each in exported().items() for paragraph in describe(*each)]
    return "\n\n".join([INTRODUCTION.strip(), contents, *entries]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
