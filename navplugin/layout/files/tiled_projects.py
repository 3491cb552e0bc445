"""The classes and enums of the Tiled project that a map is in. A map holds neither their defaults nor their names."""

import os
from functools import cached_property
from pathlib import Path

from navplugin.errors import shown
from navplugin.layout.files.limits import MAX_SIDE_FILES, check_limit
from navplugin.layout.files.storage import files_in
from navplugin.layout.files.tiled_nodes import Node, path_beside, read_referred


class Project:
    """The projects in the nearest folder, at or above a map's, that has any. They are read when first asked."""

    def __init__(self, root: Node) -> None:
        self._root = root
        self._found: dict[tuple[str, str], Node | None] = {}

    def members(self, name: str, use: str) -> list[Node]:
        """Return the default properties of a class, if it is one for a "tile", a "layer" or some other use."""
        found = self._type(name, use)
        return found.children("members") if found else []

    def has_class(self, name: str, use: str) -> bool:
        """Say whether there is such a class."""
        return self._type(name, use) is not None

    @property
    def is_missing(self) -> bool:
        """Whether there is no project, so that nothing tells a class with defaults from a mere label."""
        return not self._files

    def enum(self, name: str) -> Node | None:
        """Return an enum."""
        return self._type(name, "enum")

    def _type(self, name: str, use: str) -> Node | None:
        if name and (name, use) not in self._found:
            found = [each for each in self._types.get(name, ()) if _serves(each, use)]
            for other in found[1:]:
                if _contents(other) != _contents(found[0]):
                    first = f"{found[0].source.path}, line {found[0].line}"
                    raise self._root.error(
                        f"{shown(name)} is one thing in {first}, and another in {other.source.path}, line {other.line};"
                        " keep only the project that the map was made in"
                    )
            self._found[name, use] = found[0] if found else None
        return self._found.get((name, use))

    @cached_property
    def _files(self) -> list[Path]:
        folders = Path(os.path.normpath(self._root.source.path.absolute())).parents
        if not self._root.source.path.is_absolute():  # what is mounted may be known by its relative name only
            folders = [*self._root.source.path.parents, *folders]
        files = next(filter(None, (files_in(folder, ".tiled-project") for folder in folders)), [])
        with self._root.blamed():
            check_limit("projects beside it", len(files), MAX_SIDE_FILES)
        return files

    @cached_property
    def _types(self) -> dict[str, list[Node]]:
        types: dict[str, list[Node]] = {}
        for file in self._files:
            project = read_referred(self._root, "project", file)
            for each in (*project.children("propertyTypes"), *_object_types(project)):
                types.setdefault(each.text("name"), []).append(each)
        return types


def _object_types(project: Node) -> list[Node]:
    """Return, as classes, the object types that a project from before Tiled 1.9 keeps in a file of their own."""
    if not project.text("objectTypesFile"):
        return []
    file = read_referred(project, "file of object types", path_beside(project, "objectTypesFile"))
    common = {"type": "class", "useAs": ["object", "tile"]}
    return [
        Node(each.source, each.line, common | {"name": each.text("name"), "members": each.children("properties")})
        for each in file.children("items")
    ]


def _serves(found: Node, use: str) -> bool:
    if found.text("type") != "class":
        return use == "enum"
    uses = found.values.get("useAs")
    return use in uses if isinstance(uses, list) else use != "enum"


def _contents(value: object) -> object:
    """Return a type as plain data, without what only matters to the editor."""
    if isinstance(value, Node):
        return {key: _contents(each) for key, each in value.values.items() if key not in ("id", "color", "drawFill")}
    return list(map(_contents, value)) if isinstance(value, list) else value
