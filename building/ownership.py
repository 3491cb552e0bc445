"""Works out from the declarations what a value owns, and writes the kernels that free and copy that.

A `List` owns its items, an `Owned` array its block, and either passes that on to the struct or class that holds it.
Nothing is owned through a `Ref`, a plain `Array` or a `Borrowed` value.
"""

import ast
from collections.abc import Callable, Iterator

Fields = dict[str, ast.expr]  # annotations, by name


class OwnershipError(Exception):
    """The declarations do not tell how to free or copy a value."""


def fields_of(node: ast.ClassDef) -> Fields:
    """Return the annotated fields of a struct or a class."""
    return {ast.unparse(each.target): each.annotation for each in node.body if isinstance(each, ast.AnnAssign)}


def list_item(kind: ast.expr) -> ast.expr | None:
    """Return the type of a `List`'s items, or None for any other type."""
    return kind.slice if isinstance(kind, ast.Subscript) and ast.unparse(kind.value) == "List" else None


class Ownership:
    """Writes statements in the dialect, for the weaver to rewrite like any others."""

    def __init__(self, evaluate: Callable[[ast.expr], float]) -> None:
        self.evaluate = evaluate
        self.structs: dict[str, Fields] = {}

    def owners(self, kind: ast.expr, path: str = "") -> Iterator[tuple[str, ast.expr]]:
        """Yield the path and the type of each `List` and `Owned` array that a value holds in place."""
        match kind:
            case ast.Subscript(value=ast.Name(id="Owned"), slice=ast.Subscript(slice=item)) if self.owns(item):
                raise OwnershipError(f"the items of `{ast.unparse(kind)}` own memory, so it must be a `List`")
            case ast.Subscript(value=ast.Name(id="List" | "Owned")):
                yield path, kind
            case ast.Subscript(value=ast.Name(id="Annotated"), slice=ast.Tuple(elts=[ast.Subscript(slice=item), size])):
                for index in range(int(self.evaluate(size)) if self.owns(item) else 0):
                    yield from self.owners(item, f"{path}[{index}]")
            case ast.Name(id=name):
                for field, each in self.structs.get(name, {}).items():
                    yield from self.owners(each, f"{path}.{field}")

    def owns(self, kind: ast.expr) -> bool:
        """Say whether a value of some type owns any memory."""
        return any(self.owners(kind))

    def releasing(self, kind: ast.expr, value: str) -> Iterator[str]:
        """Yield the statements that free what a struct, or a field, owns."""
        for path, each in self.owners(kind, value):
            if list_item(each):
                yield f"release({ast.unparse(each)}, ref({path}))"
            else:
                yield f"if {path}: free({path}); {path} = NULL"

    def release(self, kind: ast.expr) -> Iterator[str]:
        """Yield the body of `release(kind, value)`."""
        if not (item := list_item(kind)):
            yield from self.releasing(kind, "value")
            return
        if self.owns(item):
            yield "for index in range(value.size):"
            yield from (f"    {line}" for line in self.releasing(item, "value.items[index]"))
        yield "free(value.items)"
        yield "value.items, value.size, value.capacity = NULL, 0, 0"

    def deep_copy(self, kind: ast.expr) -> Iterator[str]:
        """Yield the body of `deep_copy(kind, source, target)`."""
        if item := list_item(kind):
            name = ast.unparse(item)
            copy = "target.items[index] = source.items[index]"
            if self.owns(item):
                yield f"for index in range(source.size, target.size): release({name}, ref(target.items[index]))"
                copy = f"deep_copy({name}, ref(source.items[index]), ref(target.items[index]))"
            yield f"resize({name}, target, source.size)"
            yield f"for index in range(source.size): {copy}"
            return
        lists = list(self.owners(kind))
        for number, (path, each) in enumerate(lists):
            if not list_item(each):
                raise OwnershipError(f"the length of `{ast.unparse(kind)}{path}` is unknown, so it cannot be copied")
            yield f"kept_{number} = target{path}"
        yield "store(target, value_of(source))"
        for number, (path, each) in enumerate(lists):
            yield f"target{path} = kept_{number}"
            yield f"deep_copy({ast.unparse(each)}, ref(source{path}), ref(target{path}))"
