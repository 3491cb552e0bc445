"""Leads from the woven module back to the kernel sources, so that every tool names the file and line that one edits.

Each woven statement ends in a comment that gives its place. Cython's messages and the `#line` directives of its C
are rewritten from those comments. The compiler passes the directives on to debuggers, profilers and the sanitizer.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

MARK = re.compile(r"  # from (.+):(\d+)$")
IN_MESSAGE = re.compile(r"^.*_kernels(\.py|\.pxd):(\d+):\d+(?=:)", re.MULTILINE)
DIRECTIVE = re.compile(r'#line (\d+) "(?:.*_kernels(\.py|\.pxd)|.*)"')

Place = tuple[str, int]


def mark(path: Path, line: int) -> str:
    """Return the comment that ends a woven line."""
    return f"  # from {path.as_posix()}:{line}"


def statements(node: ast.AST) -> Iterator[ast.stmt]:
    """Yield a statement and all those within it. Expressions hold none, and are most of the tree."""
    if isinstance(node, ast.stmt):
        yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from statements(child)


def marked_code(definition: ast.stmt, path: Path) -> str:
    """Return a function or a class as text, with the place of each statement."""
    text = ast.unparse(definition)
    lines = text.split("\n")
    for old, new in zip(statements(definition), statements(ast.parse(text).body[0]), strict=True):
        if not (isinstance(new, ast.Expr) and isinstance(new.value, ast.Constant)):  # a docstring spans lines
            for node in (*getattr(new, "decorator_list", ()), new):
                lines[node.lineno - 1] += mark(path, old.lineno)
    return "\n".join(lines)


def marked_template(template: str, path: Path) -> str:
    """Return Cython text that is quoted in one of the build's own files, with the place of each line there."""
    source = path.read_text(encoding="utf-8")
    first = source.count("\n", 0, source.index(template)) + 1
    name = path.relative_to(path.parent.parent)
    return "".join(f"{line}{mark(name, number)}\n" for number, line in enumerate(template.splitlines(), first))


class Places:
    """The place of each line of a woven module and of its declarations."""

    def __init__(self, module: Path) -> None:
        self.places: dict[tuple[str, int], Place] = {}
        for suffix in (".py", ".pxd"):
            for number, line in enumerate(module.with_suffix(suffix).read_text(encoding="utf-8").split("\n"), 1):
                if found := MARK.search(line):
                    self.places[suffix, number] = found[1], int(found[2])

    def in_messages(self, text: str) -> str:
        """Return Cython's errors and warnings with the places of the sources."""

        def replace(found: re.Match[str]) -> str:
            place = self.places.get((found[1], int(found[2])))
            kind = "warning: " if found[0].startswith("warning: ") else ""
            return f"{kind}{place[0]}:{place[1]}" if place else found[0]

        return IN_MESSAGE.sub(replace, text)

    def in_c(self, text: str, path: Path) -> str:
        """Return Cython's C, to be stored at `path`, with the places of the sources. Its own helpers keep theirs."""
        lines: list[str] = []
        is_in_source = False
        for line in text.split("\n"):
            found = DIRECTIVE.fullmatch(line)
            if not found:
                lines.append(line)
            if found and (place := self.places.get((found[2], int(found[1])))):
                lines.append(f'#line {place[1]} "{place[0]}"')
                is_in_source = True
            elif is_in_source and (found or line == "}"):  # the brace ends a function
                lines.append(f'#line {len(lines) + 2} "{path.as_posix()}"')
                is_in_source = False
        return "\n".join(lines)
