"""Weaves the kernel sources into one module for Cython's pure-Python mode.

One module lets the C compiler inline across files, and spares each file a hand-kept `.pxd` twin.
`navplugin/native/dialect.pyi` describes what a kernel source may use.
"""

import ast
import graphlib
from pathlib import Path

DIALECT = "navplugin.native.dialect"
C_TYPES = {
    "int": "int",
    "float": "double",
    "bool": "bint",
    "Byte": "unsigned char",
    "Short": "short",
    "Long": "long long",
    "Unsigned": "unsigned int",
    "Single": "float",
}
KERNEL_DECORATORS = ("cython.cfunc", "cython.inline", "cython.nogil", "cython.exceptval(check=False)")
PREAMBLE = '''\
from libc.math cimport atan2, ceil, cos, fabs, floor, sin, sqrt
from libc.stdlib cimport free, realloc
from libc.string cimport memset

cdef extern from *:
    """
    static void *resized(void *memory, size_t bytes) {
        memory = realloc(memory, bytes ? bytes : 1);
        if (!memory) Py_FatalError("navplugin: out of memory");
        return memory;
    }
    static void *zeroed(size_t bytes) { return memset(resized(NULL, bytes), 0, bytes); }
    """
    void *resized(void *memory, size_t bytes) noexcept nogil
    void *zeroed(size_t bytes) noexcept nogil
'''
LIST = """\
cdef struct {name}_list:
    {name}* items
    int size
    int capacity

cdef inline void reserve_{name}({name}_list* values, int size) noexcept nogil:
    if size > values.capacity:
        values.capacity = max(size, 2 * values.capacity, 8)
        values.items = <{name}*>resized(values.items, values.capacity * sizeof({name}))

cdef inline void append_{name}({name}_list* values, {name} value) noexcept nogil:
    reserve_{name}(values, values.size + 1)
    values.items[values.size] = value
    values.size += 1

cdef inline void resize_{name}({name}_list* values, int size) noexcept nogil:
    reserve_{name}(values, size)
    if size > values.size:
        memset(values.items + values.size, 0, (size - values.size) * sizeof({name}))
    values.size = size
"""
BLANK = """\
cdef inline {name} blank_{name}() noexcept nogil:
    cdef {name} value
    memset(&value, 0, sizeof({name}))
    return value
"""


def kernel_sources(package: Path) -> list[Path]:
    """Return the package's kernel sources, each after those that it imports."""
    paths, imports = {}, {}
    for path in sorted(package.rglob("*.py")):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        imported = [node.module or "" for node in tree.body if isinstance(node, ast.ImportFrom)]
        if DIALECT in imported:
            name = ".".join(path.relative_to(package.parent).with_suffix("").parts)
            paths[name], imports[name] = path, imported
    return [paths[name] for name in graphlib.TopologicalSorter(imports).static_order() if name in paths]


def expression(text: str) -> ast.expr:
    """Parse one expression."""
    return ast.parse(text, mode="eval").body


def take_decorator(node: ast.FunctionDef | ast.ClassDef, name: str) -> bool:
    """Remove a decorator, and say whether it was there."""
    count = len(node.decorator_list)
    node.decorator_list = [each for each in node.decorator_list if ast.unparse(each) != name]
    return len(node.decorator_list) < count


def typed(node: ast.expr) -> ast.expr:
    """Cast a whole number or a truth value to its C type."""
    match node:
        case ast.BoolOp() | ast.Compare() | ast.UnaryOp(op=ast.Not()) | ast.Constant(value=bool()):
            return expression(f"cython.cast(c_bool, {ast.unparse(node)})")
        case ast.Constant(value=int()) | ast.UnaryOp(operand=ast.Constant(value=int())):
            return expression(f"cython.cast(c_int, {ast.unparse(node)})")
        case ast.IfExp():
            node.body, node.orelse = typed(node.body), typed(node.orelse)
    return node


class Weaver(ast.NodeTransformer):
    """Rewrites the dialect as Cython, and collects the C declarations that this needs."""

    def __init__(self) -> None:
        self.declarations = {f"c_{name}": f"ctypedef {c} c_{name}\n" for name, c in C_TYPES.items()}
        self.constants: dict[str, float] = {}
        self.owners: dict[str, Path] = {}

    def weave(self, path: Path) -> str:
        """Return one source's part of the woven module."""
        parts = [f"# {path.parent.name}/{path.name}"]
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            match node:
                case ast.ImportFrom() | ast.Expr():
                    continue
                case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                    self.constants[name] = self.evaluate(value)
                    parts.append(f"{name} = {self.constants[name]!r}")
                case ast.ClassDef(name=name) if take_decorator(node, "struct"):
                    self.declare_struct(node)
                case ast.ClassDef(name=name) | ast.FunctionDef(name=name):
                    parts.append(ast.unparse(ast.fix_missing_locations(self.visit(node))))
                case _:
                    raise SyntaxError(f"{path}, line {node.lineno}: expected a constant, class or function")
            if self.owners.setdefault(name, path) != path:
                raise SyntaxError(f"{path}, line {node.lineno}: {name} is also defined in {self.owners[name]}")
        return "\n\n".join(parts)

    def evaluate(self, node: ast.expr) -> float:
        """Work out a constant from numbers and earlier constants."""
        match node:
            case ast.Name(id=name):
                return self.constants[name]
            case ast.BinOp(left=left, op=operator, right=right):
                a, b = self.evaluate(left), self.evaluate(right)
                return {ast.Add: a + b, ast.Sub: a - b, ast.Mult: a * b, ast.Div: a / b}[type(operator)]
        number: float = ast.literal_eval(node)
        return number

    def c_type(self, node: ast.expr) -> str:
        """Return a one-word name for an annotation's type, declaring it if it is new."""
        match node:
            case ast.Name(id=name) if name in C_TYPES:
                return f"c_{name}"
            case ast.Subscript(value=ast.Name(id="Ref" | "Array"), slice=item):
                name = self.c_type(item)
                self.declarations.setdefault(f"{name}_pointer", f"ctypedef {name}* {name}_pointer\n")
                return f"{name}_pointer"
            case ast.Subscript(value=ast.Name(id="List"), slice=item):
                name = self.c_type(item)
                self.declarations.setdefault(f"{name}_list", LIST.format(name=name) + BLANK.format(name=f"{name}_list"))
                return f"{name}_list"
            case ast.Subscript(value=ast.Name(id="Annotated"), slice=ast.Tuple(elts=[ast.Subscript(slice=item), size])):
                return f"{self.c_type(item)}[{self.evaluate(size)}]"
            case ast.Name(id=name) | ast.Constant(value=str(name)) if name.isidentifier():
                return name
            case ast.Subscript(value=ast.Name(id="list")):
                return "list"
        return "object"

    def declare_struct(self, node: ast.ClassDef) -> None:
        """Declare a class of annotated fields as a C struct."""
        fields = [each for each in node.body if isinstance(each, ast.AnnAssign)]
        lines = "".join(f"    {self.c_type(each.annotation)} {ast.unparse(each.target)}\n" for each in fields)
        self.declarations[node.name] = f"cdef struct {node.name}:\n{lines}\n{BLANK.format(name=node.name)}"

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        """Make a class an extension type."""
        self.generic_visit(node)
        node.decorator_list = [expression("cython.final"), expression("cython.cclass")]
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        """Give a function C types, and make a `@kernel` a C function."""
        is_kernel, returns = take_decorator(node, "kernel"), node.returns
        node.returns = None
        self.generic_visit(node)
        if is_kernel and returns:
            node.decorator_list = [expression(each) for each in KERNEL_DECORATORS]
            node.returns = expression("cython.void" if ast.unparse(returns) == "None" else self.c_type(returns))
        return node

    def visit_arg(self, node: ast.arg) -> ast.AST:
        """Give an argument its C type."""
        node.annotation = node.annotation and expression(self.c_type(node.annotation))
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        """Give a field or a local its C type."""
        match node.annotation:
            case ast.Subscript(value=ast.Name(id="Readable"), slice=item):
                return ast.Assign(
                    [node.target], expression(f"cython.declare({self.c_type(item)}, visibility='readonly')")
                )
        node.annotation = expression(self.c_type(node.annotation))
        node.value = node.value and self.visit(node.value)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        """Spell out the types of whole numbers and truth values, which Cython would infer as Python objects."""
        self.generic_visit(node)
        if isinstance(node.value, ast.Tuple):
            node.value.elts = [typed(each) for each in node.value.elts]
        node.value = typed(node.value)
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        """Expand `store`, which is a statement."""
        self.generic_visit(node)
        match node.value:
            case ast.Call(func=ast.Name(id="store"), args=[pointer, value]):
                return ast.parse(f"{ast.unparse(pointer)}[0] = {ast.unparse(value)}").body[0]
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        """Put constants in place, so that kernels need no GIL to read them."""
        if node.id in self.constants:
            return expression(repr(self.constants[node.id]))
        return expression(f"cython.{node.id}") if node.id in ("NULL", "nogil") else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """Expand the dialect's operations."""
        self.generic_visit(node)
        name, texts = ast.unparse(node.func), [ast.unparse(each) for each in node.args]
        match name, texts:
            case "ref", [value]:
                return expression(f"cython.address({value})")
            case "value_of", [pointer]:
                return expression(f"{pointer}[0]")
            case "to_int", [value]:
                return expression(f"cython.cast(c_int, {value})")
            case "blank", [kind]:
                return expression(f"blank_{self.c_type(expression(kind))}()")
            case "sizeof", [kind]:
                return expression(f"cython.cast(c_int, cython.sizeof({self.c_type(expression(kind))}))")
            case "append" | "resize", [kind, values, value]:
                return expression(f"{name}_{self.c_type(expression(kind))}({values}, {value})")
            case "allocate", [kind, count]:
                memory = f"zeroed(({count}) * cython.sizeof({self.c_type(expression(kind))}))"
                return expression(f"cython.cast({self.c_type(expression(f'Array[{kind}]'))}, {memory})")
            case "contents", [kind, data]:
                memory = f"cython.cast(cython.p_char, {data})"
                return expression(f"cython.cast({self.c_type(expression(f'Array[{kind}]'))}, {memory})")
        return node


def weave(package: Path, folder: Path) -> Path:
    """Write the woven module and its declarations into `folder`, and return the module's path."""
    weaver = Weaver()
    body = "\n\n".join(["import cython", *(weaver.weave(path) for path in kernel_sources(package))]) + "\n"
    module = folder / "_kernels.py"
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in (
        (module, body),
        (module.with_suffix(".pxd"), "\n".join([PREAMBLE, *weaver.declarations.values()])),
    ):
        if not path.exists() or path.read_text(encoding="utf-8") != text:  # an untouched file is not compiled again
            path.write_text(text, encoding="utf-8")
    return module
