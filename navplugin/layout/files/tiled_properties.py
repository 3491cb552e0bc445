"""The custom properties of anything in a Tiled map, with all that it inherits."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from navplugin.errors import shown
from navplugin.layout.files.limits import MAX_DEPTH
from navplugin.layout.files.tiled_nodes import Node
from navplugin.layout.files.tiled_projects import Project

COLLIDES = ("collides", "collide", "collision", "solid", "blocked")  # names for one property
UNKNOWN = "Unknown"  # in the place of the defaults of a property's class, if no project has that

Level = dict[str, Node]  # the properties that are set in one place, by their names in lower case


def class_name(node: Node) -> str:
    """Return the class of an object or a tile. Tiled 1.9 alone calls it "class" in files."""
    return node.text("type") or node.text("class")


@dataclass(frozen=True)
class Properties:
    """Levels of properties, of which the first that has a name counts. `a + b` puts those of `a` first."""

    project: Project
    levels: tuple[Level, ...] = ()
    lost_class: str = ""  # the first whose defaults, if it has any, are missing with the project

    def __add__(self, other: "Properties") -> "Properties":
        return Properties(self.project, self.levels + other.levels, self.lost_class or other.lost_class)

    def with_own(self, node: Node) -> "Properties":
        """Return these, and after them what a node sets."""
        given = node.values.get("properties")
        listed = _listed(given, []) if isinstance(given, Node) else node.children("properties")  # as JSON before 1.2
        return self + Properties(self.project, tuple(self._levels(listed, set())))

    def with_class(self, name: str, use: str) -> "Properties":
        """Return these, and after them the defaults of a class."""
        lost = name if name and self.project.is_missing else ""
        return self + Properties(self.project, tuple(self._levels(self._defaults(name, use), set())), lost)

    def collides(self) -> bool | None:
        """Return what they say about blocking, if anything."""
        for level in self.levels:
            if found := level.get(UNKNOWN):
                raise found.error(
                    f"the class {shown(_custom_type(found))} may say what blocks, and no .tiled-project in or above"
                    " the map's folder has it; supply the project, or give `blocking`"
                )
            said = {self._named(level[name], name).truth(name): name for name in COLLIDES if name in level}
            if len(said) > 1:
                raise level[said[True]].error(
                    f"{said[True]} is true but {said[False]} is false, and they mean the same"
                )
            if said:
                return next(iter(said))
        return None

    def truth(self, name: str, default: bool) -> bool:
        """Return true or false."""
        found = self._find(name)
        return default if found is None else bool(self._named(found, name).truth(name))

    def number(self, name: str, default: float) -> float:
        """Return a number."""
        found = self._find(name)
        return default if found is None else self._named(found, name).number(name)

    def names(self, name: str) -> list[str]:
        """Return the items of a list, the flags of an enum, or the pieces of a text between commas or lines."""
        found = self._find(name)
        return [] if found is None else [each for piece in self._pieces(found, name) if (each := piece.strip())]

    def _find(self, name: str) -> Node | None:
        return next((level[name] for level in self.levels if name in level), None)

    def _defaults(self, name: str, use: str) -> list[Node]:
        """Return the members of a class, but for texts that have been left empty."""
        return [each for each in self.project.members(name, use) if each.values.get("value") != ""]

    def _levels(self, listed: list[Node], seen: set[str]) -> Iterator[Level]:
        """Yield some properties, and then the members of those whose value is a class, and then their defaults."""
        yield {each.text("name").strip().lower(): each for each in listed if each.values.get("value") is not None}
        for each in listed:
            if each.text("type") == "class" or isinstance(each.values.get("value"), Node):
                name, value = _custom_type(each), each.values.get("value")
                members = self.project.members(name, "property")
                given = _listed(value, members) if isinstance(value, Node) else each.children("properties")
                yield from self._levels(given, seen)
                if name and not self.project.has_class(name, "property"):
                    yield {UNKNOWN: each}
                elif name not in seen and len(seen) < MAX_DEPTH:
                    seen.add(name)
                    yield from self._levels(self._defaults(name, "property"), seen)

    def _pieces(self, found: Node, name: str) -> Iterator[str]:
        value = found.values.get("value")
        if not isinstance(value, list):
            yield from re.split("[,\n]", self._named(found, name).text(name))
            return
        for item in value:
            yield from self._pieces(item if isinstance(item, Node) else _holding(found, "value", item), name)

    def _named(self, found: Node, name: str) -> Node:
        """Return a node with a property's value under its name, and with an enum's number turned into its text."""
        if found.text("type") == "class":
            raise found.error(f"{name} cannot be of the class {shown(_custom_type(found))}; make it a plain value")
        if found.text("type") != "int" or not _custom_type(found):
            return _holding(found, name, found.values.get("value"))
        enum, number = self.project.enum(_custom_type(found)), found.whole("value", least=0)
        if enum is None:
            cause = f"{name} is a number that stands for a value of the enum {shown(_custom_type(found))}"
            raise found.error(f"{cause}, and no .tiled-project in or above the map's folder has that")
        labels = enum.values["values"] if isinstance(enum.values.get("values"), list) else []
        are_flags = enum.truth("valuesAsFlags")
        places = [bit for bit in range(number.bit_length()) if number >> bit & 1] if are_flags else [number]
        if any(place >= len(labels) for place in places):
            raise found.error(f"{name} is {number}, which is no value of the enum {shown(_custom_type(found))}")
        return _holding(found, name, ",".join(str(labels[place]) for place in places))


def _custom_type(found: Node) -> str:
    """Return the class or the enum of a property's value. Maps and projects spell the key differently."""
    return found.text("propertytype") or found.text("propertyType")


def _holding(place: Node, key: str, value: Any) -> Node:
    return Node(place.source, place.line, {key: value})


def _listed(table: Node, members: list[Node]) -> list[Node]:
    """Return as properties the values of a JSON object, whose types only the members of its class can tell."""
    types = {each.text("name"): each.values for each in members}
    return [
        Node(table.source, table.line, types.get(name, {}) | {"name": name, "value": value})
        for name, value in table.values.items()
    ]
