"""Spells out the dialect's loops over lists, and its unpacking of tuples, before indices are checked or woven."""

import ast

from building.sources import expression

LOOP_ITEMS = {"items_of": "{}", "refs_of": "ref({})"}


class Shorthand(ast.NodeTransformer):
    """Rewrites a source in place. Give it the sources in order, since it learns their structs."""

    def __init__(self) -> None:
        self.field_counts: dict[str, int] = {}

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        """Note how many fields a struct has."""
        if "struct" in map(ast.unparse, node.decorator_list):
            self.field_counts[node.name] = sum(isinstance(each, ast.AnnAssign) for each in node.body)
        return self.generic_visit(node)

    def visit_For(self, node: ast.For) -> ast.AST:
        """Make a loop over a list's items one over their indices."""
        match node.target, node.iter:
            case ast.Name(id=name), ast.Call(func=ast.Name(id=form), args=[values]) if form in LOOP_ITEMS:
                index, text = f"index_of_{name}", ast.unparse(values)
                first = ast.parse(f"{name} = " + LOOP_ITEMS[form].format(f"{text}.items[{index}]")).body[0]
                node.body.insert(0, ast.increment_lineno(first, node.lineno - 1))
                node.target = ast.Name(index)
                node.iter = ast.increment_lineno(expression(f"range({text}.size)"), node.lineno - 1)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """Make `Point(*place)` into `Point(place[0], place[1], place[2])`."""
        match node:
            case ast.Call(func=ast.Name(id=name), args=[ast.Starred(value=values)]) if name in self.field_counts:
                items = (expression(f"{ast.unparse(values)}[{each}]") for each in range(self.field_counts[name]))
                node.args = [ast.increment_lineno(each, node.lineno - 1) for each in items]
        return self.generic_visit(node)
