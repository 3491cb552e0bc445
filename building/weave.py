"""Weaves the kernel sources into one module for Cython's pure-Python mode.

One module lets the C compiler inline across files, and spares each file a hand-kept `.pxd` twin.
`navplugin/native/dialect.pyi` describes what a kernel source may use.
"""

import ast
import json
import operator
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from building import declarations
from building.checks import CHECKED_MEMORY, IndexChecker
from building.declarations import ATOMICS, C_TYPES, LIST_STRUCT, PREAMBLE, PREFETCH
from building.memory import ACCOUNT, MEMORY
from building.ownership import Ownership, OwnershipError, fields_of
from building.places import mark, marked_code, marked_template, statements
from building.shorthand import Shorthand
from building.sources import WeaveError, expression, kernel_sources, parse, write_if_changed

BLANK, DIVISION, LIST = (
    marked_template(each, Path(declarations.__file__))
    for each in (declarations.BLANK, declarations.DIVISION, declarations.LIST)
)
KERNEL_DECORATORS = ("cython.cfunc", "cython.inline", "cython.nogil", "cython.exceptval(check=False)")
HELPER = re.compile(r"^cdef inline \w+ (\w+)\(.*\n(?:    .*\n)+", re.MULTILINE)
GENERATED = {"release": ("value",), "deep_copy": ("source", "target")}  # for each type, with these arguments
OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def take_decorator(node: ast.FunctionDef | ast.ClassDef, name: str) -> bool:
    """Remove a decorator, and say whether it was there."""
    count = len(node.decorator_list)
    node.decorator_list = [each for each in node.decorator_list if ast.unparse(each) != name]
    return len(node.decorator_list) < count


def parsed_at(text: str, line: int) -> ast.stmt:
    """Parse a statement that the weaver has written, as if all of it stood on one line of the source."""
    statement = ast.parse(text).body[0]
    for each in statements(statement):
        each.lineno = line
    return statement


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


def floored(left: ast.expr, op: ast.FloorDiv | ast.Mod, right: ast.expr) -> ast.expr:
    """Return C that gives Python's `//` or `%` of whole numbers. Cython refuses it for floats."""
    is_quotient = isinstance(op, ast.FloorDiv)
    match right:
        case ast.Constant(value=int(divisor)) if divisor > 0 and divisor.bit_count() == 1:
            if is_quotient:
                return ast.BinOp(left, ast.RShift(), ast.Constant(divisor.bit_length() - 1))
            return ast.BinOp(left, ast.BitAnd(), ast.Constant(divisor - 1))
    return ast.Call(ast.Name("floored_quotient" if is_quotient else "floored_remainder"), [left, right], [])


class Weaver(ast.NodeTransformer):
    """Rewrites the dialect as Cython, and collects the C declarations that this needs."""

    def __init__(self) -> None:
        self.declarations = {f"c_{name}": f"ctypedef {c} c_{name}\n" for name, c in C_TYPES.items()}
        self.constants: dict[str, float] = {}
        self.structs: dict[str, dict[str, object]] = {}
        self.owners: dict[str, Path] = {}
        self.ownership = Ownership(self.evaluate)
        self.generated: dict[str, str] = {}  # kernels, by name
        self.path = Path()  # of the source being woven
        self.line = 0  # of the statement being woven

    def fault(self, node: ast.stmt | ast.expr, message: str) -> WeaveError:
        """Return an error that says where in the source it is."""
        return WeaveError(f"{self.path}, line {node.lineno}: {message}")

    def weave(self, path: Path, source: ast.Module) -> str:
        """Return one source's part of the woven module."""
        self.path = path
        parts = []
        for node in source.body:
            match node:
                case ast.ImportFrom(names=names) if any(each.asname not in (None, each.name) for each in names):
                    raise self.fault(node, "kernel sources share one namespace, so import names without `as`")
                case ast.ImportFrom() | ast.Expr(value=ast.Constant()):
                    continue
                case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                    self.constants[name] = self.evaluate(value)
                case ast.ClassDef(name=name) if take_decorator(node, "struct"):
                    self.declare_struct(node)
                case ast.ClassDef(name=name) | ast.FunctionDef(name=name):
                    parts.append(marked_code(self.visit(node), path))
                case _:
                    raise self.fault(node, "expected `from ... import`, `NAME: Final = ...`, a class or a function")
            if self.owners.setdefault(name, path) != path:
                raise self.fault(node, f"{name} is also defined in {self.owners[name]}; rename one of them")
        return "\n\n".join(parts)

    def evaluate(self, node: ast.expr) -> float:
        """Work out a constant from numbers and earlier constants."""
        match node:
            case ast.Constant(value=int(number) | float(number)):
                return number
            case ast.Name(id=name) if name in self.constants:
                return self.constants[name]
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -self.evaluate(operand)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in OPERATORS:
                return OPERATORS[type(op)](self.evaluate(left), self.evaluate(right))
        raise self.fault(node, f"cannot work out `{ast.unparse(node)}`; use numbers, earlier constants and + - * /")

    def c_type(self, node: ast.expr) -> str:
        """Return a one-word name for an annotation's type, declaring it if it is new."""
        place = mark(self.path, self.line)
        match node:
            case ast.Name(id=name) if name in C_TYPES:
                return f"c_{name}"
            case ast.Subscript(value=ast.Name(id="Owned" | "Borrowed"), slice=item):
                return self.c_type(item)
            case ast.Subscript(value=ast.Name(id="Ref" | "Array"), slice=item):
                name = self.c_type(item)
                self.declarations.setdefault(f"{name}_pointer", f"ctypedef {name}* {name}_pointer{place}\n")
                return f"{name}_pointer"
            case ast.Subscript(value=ast.Name(id="List"), slice=item):
                name = self.c_type(item)
                text = (LIST_STRUCT + LIST).format(name=name, place=place) + BLANK.format(name=f"{name}_list")
                self.declarations.setdefault(f"{name}_list", text)
                return f"{name}_list"
            case ast.Subscript(value=ast.Name(id="Annotated"), slice=ast.Tuple(elts=[ast.Subscript(slice=item), size])):
                return f"{self.c_type(item)}[{self.evaluate(size)}]"
            case ast.Name(id=name) | ast.Constant(value=str(name)) if name.isidentifier() and name != "Any":
                return name
            case ast.Subscript(value=ast.Name(id="list")):
                return "list"
        return "object"

    def described(self, node: ast.expr) -> object:
        """Return a field's type as JSON holds it."""
        match node:
            case ast.Subscript(value=ast.Name(id="List"), slice=item):
                return ["list", self.described(item)]
            case ast.Subscript(value=ast.Name(id="Annotated"), slice=ast.Tuple(elts=[ast.Subscript(slice=item), size])):
                return ["array", self.described(item), self.evaluate(size)]
        return node.id if isinstance(node, ast.Name) else ["pointer"]

    def declare_struct(self, node: ast.ClassDef) -> None:
        """Declare a class of annotated fields as a C struct."""
        fields = [each for each in node.body if isinstance(each, ast.AnnAssign)]
        lines = [f"cdef struct {node.name}:{mark(self.path, node.lineno)}"]
        for each in fields:
            self.line = each.lineno
            lines.append(f"    {self.c_type(each.annotation)} {ast.unparse(each.target)}{mark(self.path, self.line)}")
        self.ownership.structs[node.name] = fields_of(node)
        self.structs[node.name] = {name: self.described(kind) for name, kind in fields_of(node).items()}
        self.declarations[node.name] = "\n".join([*lines, BLANK.format(name=node.name)])

    def generate(self, operation: str, kind: ast.expr) -> str:
        """Return the name of the kernel that releases or copies some type, writing it if it is new."""
        name = operation + re.sub(r"\W", "_", f"_{ast.unparse(kind)}")  # not its C type, which omits `Borrowed`
        if name not in self.generated:
            arguments = ", ".join(f"{each}: Ref[{ast.unparse(kind)}]" for each in GENERATED[operation])
            lines = [f"@kernel\ndef {name}({arguments}) -> None:", "pass", *getattr(self.ownership, operation)(kind)]
            self.generated[name] = marked_code(self.visit(parsed_at("\n    ".join(lines), self.line)), self.path)
        return name

    def visit(self, node: ast.AST) -> Any:
        """Rewrite a node. A statement keeps its line, whatever takes its place."""
        if not isinstance(node, ast.stmt):
            return super().visit(node)
        outer, self.line = self.line, node.lineno
        try:
            rewritten = ast.copy_location(super().visit(node), node)
        except OwnershipError as error:
            raise self.fault(node, str(error)) from None
        self.line = outer
        return rewritten

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        """Make a class an extension type, which frees what its fields own before the rest of its `__dealloc__`."""
        fields = fields_of(node).items()
        lines = [line for name, kind in fields for line in self.ownership.releasing(kind, f"self.{name}")]
        own = [each for each in node.body if isinstance(each, ast.FunctionDef) and each.name == "__dealloc__"]
        if lines and own:
            own[0].body[:0] = [parsed_at(line, node.lineno) for line in lines]
        elif lines:
            node.body.append(parsed_at("\n    ".join(["def __dealloc__(self):", *lines]), node.lineno))
        self.generic_visit(node)
        node.decorator_list = [expression("cython.final"), expression("cython.cclass")]
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        """Give a function C types, and make a `@kernel` or a `@direct` one a C function."""
        is_kernel, returns = take_decorator(node, "kernel"), node.returns
        if take_decorator(node, "direct"):
            node.decorator_list.append(expression("cython.ccall"))
        if is_kernel and not returns:
            raise self.fault(node, f"the kernel {node.name} needs a return annotation")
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

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        """Give `//` and `%` their Python meaning."""
        self.generic_visit(node)
        if isinstance(node.left, ast.Constant) and isinstance(node.left.value, str | bytes):
            return node
        return floored(node.left, node.op, node.right) if isinstance(node.op, ast.FloorDiv | ast.Mod) else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        """Give `//=` and `%=` their Python meaning."""
        if not isinstance(node.op, ast.FloorDiv | ast.Mod):
            return self.generic_visit(node)
        if any(isinstance(each, ast.Call | ast.Subscript) for each in ast.walk(node.target)):
            raise self.fault(node, "`//=` and `%=` take a name or a field, since it is read twice; write `a = a // b`")
        self.generic_visit(node)
        return ast.Assign([node.target], floored(node.target, node.op, node.value))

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
            case "address_of", [pointer]:
                return expression(f"cython.cast(c_Long, cython.cast(cython.p_void, {pointer}))")
            case "has_same_bytes", [first, second]:
                return expression(f"memcmp({first}, {second}, cython.sizeof({first}[0])) == 0")
            case "to_int", [value]:
                return expression(f"cython.cast(c_int, {value})")
            case "blank", [kind]:
                return expression(f"blank_{self.c_type(expression(kind))}()")
            case "sizeof", [kind]:
                return expression(f"cython.cast(c_int, cython.sizeof({self.c_type(expression(kind))}))")
            case "append" | "resize", [kind, values, value]:
                return expression(f"{name}_{self.c_type(expression(kind))}({values}, {value})")
            case "release" | "deep_copy", [kind, *values]:
                return expression(f"{self.generate(name, expression(kind))}({', '.join(values)})")
            case "pop", [kind, values]:
                return expression(f"pop_{self.c_type(expression(kind))}({values})")
            case "allocate", [kind, count]:
                memory = f"zeroed(({count}) * cython.sizeof({self.c_type(expression(kind))}))"
                return expression(f"cython.cast({self.c_type(expression(f'Array[{kind}]'))}, {memory})")
            case "contents", [kind, data]:
                memory = f"cython.cast(cython.p_char, {data})"
                return expression(f"cython.cast({self.c_type(expression(f'Array[{kind}]'))}, {memory})")
        return node


def without_unused(declared: str, body: str) -> str:
    """Return declarations less the functions of lists and structs that the body never calls, which are most."""
    used = set(re.findall(r"\w+", body))
    used.update(*(re.findall(r"\w+", each[0]) for each in HELPER.finditer(declared) if each[1] in used))
    return HELPER.sub(lambda each: each[0] if each[1] in used else "", declared)


def weave(package: Path, folder: Path, *, checked: bool = False) -> Path:
    """Write the woven module and its declarations into `folder`, and return the module's path.

    A `checked` module tests every index, and must be compiled with AddressSanitizer.
    """
    weaver, shorthand = Weaver(), Shorthand()
    sources = {path: shorthand.visit(parse(path)) for path in kernel_sources(package)}
    if checked:
        checker = IndexChecker(sources.values())
        for path, source in sources.items():
            checker.add_checks(source, path.relative_to(package.parent).as_posix())
    woven = [weaver.weave(*each) for each in sources.items()]
    body = "\n\n".join(["import cython", *woven, *weaver.generated.values()]) + "\n"
    values = weaver.constants | {"STRUCTS": json.dumps(weaver.structs)}  # saved games go by those
    # An assignment for each would make one huge C function, which is slow to compile.
    body += f"\nimport ast\nglobals().update(ast.literal_eval({repr(values)!r}))\n"
    module = folder / "_kernels.py"
    folder.mkdir(parents=True, exist_ok=True)
    memory = CHECKED_MEMORY if checked else MEMORY
    write_if_changed(module, body)
    declared = without_unused("\n".join(weaver.declarations.values()), body)
    parts = PREAMBLE, PREFETCH, ATOMICS, ACCOUNT, memory, DIVISION, declared
    write_if_changed(module.with_suffix(".pxd"), "\n".join(parts))
    return module
