"""Finds the kernel sources: the modules that import the dialect."""

import ast
import graphlib
from pathlib import Path

DIALECT = "navplugin.native.dialect"


class WeaveError(Exception):
    """A kernel source says something that cannot be compiled."""


def parse(path: Path) -> ast.Module:
    """Parse a source file."""
    return ast.parse(path.read_text(encoding="utf-8"), str(path))


def expression(text: str) -> ast.expr:
    """Parse one expression."""
    return ast.parse(text, mode="eval").body


def write_if_changed(path: Path, text: str) -> None:
    """Write a file, unless it holds that text already: an untouched file is not compiled again."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")


def kernel_sources(package: Path) -> list[Path]:
    """Return the package's kernel sources, each after those that it imports."""
    paths, imports = {}, {}
    for path in sorted(package.rglob("*.py")):
        if DIALECT.encode() not in path.read_bytes():  # far quicker than parsing it
            continue
        imported = [node.module or "" for node in parse(path).body if isinstance(node, ast.ImportFrom)]
        if DIALECT in imported:
            name = ".".join(path.relative_to(package.parent).with_suffix("").parts)
            paths[name], imports[name] = path, imported
    try:
        return [paths[name] for name in graphlib.TopologicalSorter(imports).static_order() if name in paths]
    except graphlib.CycleError as error:
        circle = " imports ".join(reversed(error.args[1]))
        raise WeaveError(f"{circle}; move what they share into a kernel source of its own") from None
