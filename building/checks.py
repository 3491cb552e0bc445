"""Rewrites a kernel source so that an index out of bounds stops the process, and names its file and line.

| What is indexed                       | Is checked against                                      |
|---------------------------------------|---------------------------------------------------------|
| `values.items[i]`                     | The list's size                                         |
| An array that is held in place        | Its length                                              |
| A pointer to the start of a block     | The block: what `allocate` gave, or a list's capacity   |
| Any other pointer                     | AddressSanitizer's map of what may be touched           |
"""

import ast
from collections.abc import Iterable

from building.sources import expression

# This takes the place of `memory.MEMORY`. A header before each block gives its size to whoever has its address.
CHECKED_MEMORY = '''\
cdef extern from *:
    """
    #include <sanitizer/asan_interface.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #define UNWATCHED static __attribute__((noinline, no_sanitize_address))
    typedef struct { size_t bytes, seal; } Header;
    #define SEAL_OF(block) (~(size_t)(block))

    UNWATCHED void release(void *block) {
        if (!block) return;
        ((volatile Header *)block)[-1].seal = 0;
        free((Header *)block - 1);
    }
    UNWATCHED void *resized(void *old, size_t bytes) {
        Header *header = malloc(sizeof(Header) + bytes);
        if (!header) Py_FatalError("navplugin: out of memory");
        header->bytes = bytes;
        header->seal = SEAL_OF(header + 1);
        ASAN_POISON_MEMORY_REGION(header, sizeof(Header));
        if (old) memcpy(header + 1, old, Py_MIN(bytes, ((Header *)old)[-1].bytes));
        release(old);
        return header + 1;
    }
    static void *zeroed(size_t bytes) { return memset(resized(NULL, bytes), 0, bytes); }

    UNWATCHED int is_news(const char *site) {
        static const char *told[256];
        for (int i = 0; i < 256 && told[i] != site; i++) if (!told[i]) return (told[i] = site) != NULL;
        return 0;
    }
    UNWATCHED long long index_within(const char *site, long long index, long long count) {
        if (index >= 0 && index < count) return index;
        if (is_news(site)) fprintf(stderr, "%s: index %lld is out of bounds for %lld items\\\\n", site, index, count);
        if (!getenv("NAVPLUGIN_KEEP_GOING")) abort();
        return index;
    }
    UNWATCHED long long index_from(const char *site, long long index, const char *start, long long width) {
        if (!start) return index_within(site, index, 0);
        const Header *header = (const Header *)start - 1;
        if (header->seal == SEAL_OF(start)) return index_within(site, index, header->bytes / width);
        if (!__asan_address_is_poisoned(start + index * width)) return index;
        fprintf(stderr, "%s: index %lld is in memory that is freed, or beyond its block\\\\n", site, index);
        abort();
    }
    #define index_into(site, index, array) ( \\\\
        __builtin_types_compatible_p(__typeof__(array), __typeof__(&(array)[0])) \\\\
            ? index_from(site, index, (const char *)(array), sizeof((array)[0])) \\\\
            : index_within(site, index, sizeof(array) / (sizeof((array)[0]))))
    """
    void free "release"(void *block) noexcept nogil
    void *resized(void *memory, size_t bytes) noexcept nogil
    void *zeroed(size_t bytes) noexcept nogil
    long long index_within(const char *site, long long index, long long count) noexcept nogil
    long long index_into(const char *site, long long index, ...) noexcept nogil
'''
ARRAY_ANNOTATIONS = ("Array[", "Owned[Array[", "Annotated[Array[")


def is_array(annotation: ast.expr | None) -> bool:
    """Say whether an annotation is that of a pointer to several values, or of several held in place."""
    return annotation is not None and ast.unparse(annotation).startswith(ARRAY_ANNOTATIONS)


def holds_python_items(annotation: ast.expr) -> bool:
    """Say whether a field with this annotation could be indexed as a Python object."""
    names = {node.id for node in ast.walk(annotation) if isinstance(node, ast.Name)}
    return not names.isdisjoint({"Any", "bytes", "dict", "list", "object", "str", "tuple"})


class IndexChecker(ast.NodeTransformer):
    """Wraps each index into C memory in a check.

    Under `@kernel` and `with nogil` every index is one. Elsewhere it may be Python's, and is known by the name of
    what is indexed.
    """

    def __init__(self, sources: Iterable[ast.Module]) -> None:
        nodes = [node for source in sources for node in ast.walk(source)]
        members = [each for node in nodes if isinstance(node, ast.ClassDef) for each in node.body]
        fields = [each for each in members if isinstance(each, ast.AnnAssign)]
        pythons = {ast.unparse(each.target) for each in fields if holds_python_items(each.annotation)}
        self.fields = {ast.unparse(each.target) for each in fields if is_array(each.annotation)} - pythons
        functions = [node for node in nodes if isinstance(node, ast.FunctionDef) and node.returns]
        self.makers = {"allocate", "contents", *(each.name for each in functions if is_array(each.returns))}
        self.locals: set[str] = set()
        self.is_c, self.name = False, ""

    def add_checks(self, source: ast.Module, name: str) -> None:
        """Rewrite a source, which the messages call `name`."""
        self.name = name
        self.visit(source)

    def gives_array(self, node: ast.expr) -> bool:
        """Say whether an expression is known to be an array."""
        match node:
            case ast.Attribute(attr=name):
                return name == "items" or name in self.fields
            case ast.Name(id=name):
                return name in self.locals
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
                return name in self.makers
            case ast.BinOp(left=left):
                return self.gives_array(left)
        return False

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        """Check a function's body, and leave its annotations alone."""
        self.locals, self.is_c = set(), "kernel" in map(ast.unparse, node.decorator_list)
        node.body = [self.visit(each) for each in node.body]
        return node

    def visit_With(self, node: ast.With) -> ast.AST:
        """Note that no Python object is indexed without the GIL."""
        was_c = self.is_c
        self.is_c |= ast.unparse(node.items[0]) == "nogil"
        self.generic_visit(node)
        self.is_c = was_c
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        """Note a local that is declared as an array."""
        if is_array(node.annotation):
            self.locals.add(ast.unparse(node.target))
        node.value = node.value and self.visit(node.value)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        """Note the locals that are given arrays."""
        target, value = node.targets[0], node.value
        pairs = [(target, value)]
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            pairs = list(zip(target.elts, value.elts, strict=True))
        for name, given in pairs:
            if self.gives_array(given):
                self.locals.add(ast.unparse(name))
        return self.generic_visit(node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        """Check an index. What is indexed is evaluated twice, so it must have no side effect."""
        if isinstance(node.value, ast.Name) and node.value.id in ("Array", "Borrowed", "List", "Ref"):
            return node
        site = f"{self.name}, line {node.lineno}: {ast.unparse(node)}".encode()
        self.generic_visit(node)
        index = ast.unparse(node.slice)
        match node.value:
            case ast.Attribute(value=values, attr="items"):
                node.slice = expression(f"index_within({site!r}, {index}, ({ast.unparse(values)}).size)")
            case array if self.is_c or self.gives_array(array):
                node.slice = expression(f"index_into({site!r}, {index}, {ast.unparse(array)})")
        return node
