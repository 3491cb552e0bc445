"""Refuses import circles among a folder's files, and too many uses of another file's private names.

    python -m building.structure [FOLDER]

The folder is `navplugin` unless one is named. Every import counts, under `TYPE_CHECKING` or inside a function too.
"""

import argparse
import ast
import importlib.util
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

TOO_MANY_PRIVATE_USES = 30
# These only look private: a NamedTuple's own methods, and the compiled module.
NOT_PRIVATE = {"_asdict", "_fields", "_replace", "_kernels"}
OWN_OBJECTS = ("self", "cls", "super()")

Imports = dict[Path, set[Path]]


def imported_names(source: ast.Module, package: str) -> Iterator[str]:
    """Yield the full dotted name of everything that a file of `package` imports, wherever it does so."""
    for node in ast.walk(source):
        match node:
            case ast.Import(names=names):
                yield from (each.name for each in names)
            case ast.ImportFrom(module=module, names=names, level=level):
                home = importlib.util.resolve_name("." * level + (module or ""), package)
                yield from (f"{home}.{each.name}" for each in names)
            case ast.Call(func=ast.Name("import_module") | ast.Attribute(attr="import_module"), args=arguments):
                yield from (str(each.value) for each in arguments[:1] if isinstance(each, ast.Constant))


def import_graph(folder: Path, sources: dict[Path, ast.Module]) -> Imports:
    """Return the files that each file imports.

    A stub stands for compiled code, which imports no Python, so a chain of imports ends there. A package's lazy
    names count through the imports that declare them to mypy.
    """
    top = folder
    while (top / "__init__.py").exists() and top != top.parent:
        top = top.parent
    modules = {}
    for path in [*folder.rglob("*.pyi"), *sources]:
        modules[".".join(path.relative_to(top).with_suffix("").parts).removesuffix(".__init__")] = path
    graph: Imports = {path: set() for path in sources}
    for path, source in sources.items():
        for name in imported_names(source, ".".join(path.relative_to(top).parent.parts)):
            while name and name not in modules:
                name = name.rpartition(".")[0]
            if name and modules[name] in sources and modules[name] != path:
                graph[path].add(modules[name])
    return graph


def reachable(graph: Imports, start: Path) -> set[Path]:
    """Return the files that a file imports, directly or through others."""
    found: set[Path] = set()
    waiting = [start]
    while waiting:
        news = graph[waiting.pop()] - found
        found |= news
        waiting.extend(news)
    return found


def circles(graph: Imports) -> list[list[Path]]:
    """Return each group of files that all import one another, directly or through others."""
    reach = {path: reachable(graph, path) for path in graph}
    groups = {frozenset(other for other in reach[path] if path in reach[other]) for path in graph}
    return sorted(sorted(group) for group in groups if group)


def defined_names(source: ast.Module) -> set[str]:
    """Return the names that a file defines: at its top, in its classes, or on `self` and `cls`."""
    names = set()
    for node in ast.walk(source):
        match node:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.Attribute(value=ast.Name("self" | "cls"), attr=name, ctx=ast.Store()):
                names.add(name)
        if isinstance(node, ast.Module | ast.ClassDef):
            assignments = [each for each in node.body if isinstance(each, ast.Assign | ast.AnnAssign)]
            parts = [part for each in assignments for part in ast.walk(each) if isinstance(part, ast.Name)]
            names |= {part.id for part in parts if isinstance(part.ctx, ast.Store)}
    return names


def is_private(name: str) -> bool:
    """Say whether a name is meant for its own file alone."""
    return name.startswith("_") and not name.endswith("__") and name not in NOT_PRIVATE


def private_uses(source: ast.Module) -> Counter[str]:
    """Count a file's uses of each private name that is not its own."""
    own, uses = defined_names(source), Counter[str]()
    for node in ast.walk(source):
        match node:
            case ast.Attribute(value=owner, attr=name) if is_private(name) and name not in own:
                if ast.unparse(owner) not in OWN_OBJECTS:
                    uses[name] += 1
            case ast.ImportFrom(names=names):
                uses.update(each.name for each in names if is_private(each.name))
    return uses


def check(folder: Path) -> bool:
    """Print a folder's circles and private uses, and say whether it passes."""
    sources = {path: ast.parse(path.read_bytes(), str(path)) for path in sorted(folder.rglob("*.py"))}
    graph = import_graph(folder, sources)
    groups = circles(graph)
    for group in groups:
        print(f"These {len(group)} files import one another:")
        for path in group:
            others = (each.relative_to(folder).as_posix() for each in group if each in graph[path])
            print(f"  {path.as_posix()} imports {', '.join(others)}")
    uses = {path: private_uses(source) for path, source in sources.items()}
    for path, names in uses.items():
        if names:
            listed = ", ".join(f"{name} ({count})" for name, count in names.most_common())
            print(f"{names.total():4} {path.as_posix()}: {listed}")
    total = sum(names.total() for names in uses.values())
    print(f"Files in import circles: {sum(map(len, groups))} (none is allowed)")
    print(f"Uses of another file's private names: {total} (fewer than {TOO_MANY_PRIVATE_USES} are allowed)")
    return not groups and total < TOO_MANY_PRIVATE_USES


def main(arguments: list[str]) -> int:
    """Carry out a command line, and return its exit status."""
    parser = argparse.ArgumentParser(description="Check a folder for import circles and uses of private names.")
    parser.add_argument("folder", nargs="?", default="navplugin", type=Path)
    folder = parser.parse_args(arguments).folder
    if not any(folder.rglob("*.py")):
        parser.error(f"there is no Python file in {folder}")
    return 0 if check(folder) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
