"""Parses Tiled's XML and JSON into one kind of tree, whose nodes know their lines and check their values."""

import json
import math
import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any
from xml.parsers import expat

from navplugin.errors import MAX_MAGNITUDE, NavError, shown
from navplugin.layout.files.limits import MAX_DEPTH, MAX_NODES, check_limit
from navplugin.layout.files.source import PlacedError, Source
from navplugin.layout.files.storage import path_of

JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{}]', re.DOTALL)
LAYER_TYPES = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group", "imagelayer": "imagelayer"}
LISTS = {  # by an element's tag, the key under which JSON lists such elements
    "tileset": "tilesets",
    "tile": "tiles",
    "object": "objects",
    "chunk": "chunks",
    "property": "properties",
    "item": "items",
    "objecttype": "items",
    "wangset": "wangsets",
    "wangcolor": "colors",
    "wangtile": "wangtiles",
    "terrain": "terrains",
}
WRAPPERS = ("data", "properties", "wangsets", "terraintypes")  # elements whose contents JSON gives to their parent
INVALID_TOKEN = expat.errors.codes[expat.errors.XML_ERROR_INVALID_TOKEN]
TRUTHS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


class MissingFileError(PlacedError):
    """A file that another refers to is not there."""


class Node:
    """An object of Tiled's JSON, or an element of its XML under the names that the JSON uses."""

    def __init__(self, source: Source, line: int, values: dict[str, Any]) -> None:
        self.source, self.line, self.values = source, line, values
        self.data_line: int | None = None  # where its tiles begin, if they are text in XML

    def __repr__(self) -> str:
        return "{...}"

    def error(self, cause: str) -> PlacedError:
        """Return an error about this node."""
        return self.source.error(self.line, cause)

    def blamed(self) -> AbstractContextManager[None]:
        """Blame this node for any error within."""
        return self.source.at(self.line)

    def text(self, key: str) -> str:
        """Return a string, which is empty if there is none."""
        value = self.values.get(key)
        if not isinstance(value, str | int | float | None):
            raise self.error(f"{key} must be text, not {shown(value)}")
        return "" if value is None else str(value)

    def number(self, key: str, default: float | None = None) -> float:
        """Return a number. Without a default, it must be there."""
        value = default if self.values.get(key) is None else self.values[key]
        if value is None:
            raise self.error(f"{key} is missing")
        try:
            result = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError, OverflowError):
            result = math.nan
        if not abs(result) <= MAX_MAGNITUDE:
            raise self.error(f"{key} must be a number, not {shown(value)}")
        return result

    def whole(self, key: str, default: int | None = None, least: float = -math.inf) -> int:
        """Return a whole number."""
        value = self.number(key, default)
        if value % 1 or value < least:
            floor = f" of {least} or more" if math.isfinite(least) else ""
            raise self.error(f"{key} must be a whole number{floor}, not {value:g}")
        return int(value)

    def truth(self, key: str) -> bool | None:
        """Return true or false, however it is spelled; or None if it is not there."""
        if self.values.get(key) is None:
            return None
        if (value := TRUTHS.get(self.text(key).strip().lower().removesuffix(".0"))) is None:
            raise self.error(f"{key} must be true or false, not {shown(self.values[key])}")
        return value

    def child(self, key: str) -> "Node | None":
        """Return the node under a key, if there is one."""
        value = self.values.get(key)
        if not isinstance(value, Node | None):
            raise self.error(f"{key} must be an object, not {shown(value)}")
        return value

    def children(self, key: str) -> list["Node"]:
        """Return the nodes in a list, which may be missing."""
        value = self.values.get(key) or []
        if not isinstance(value, list) or not all(isinstance(each, Node) for each in value):
            raise self.error(f"{key} must be a list of objects, not {shown(value)}")
        return value


def parse_tiled(source: Source) -> Node:
    """Return the root of a file of Tiled's. Its "type" says what it is, unless it is very old or a project."""
    return _XmlTree(source).parse() if source.opening.lstrip().startswith("<") else _parse_json(source)


def path_beside(node: Node, key: str) -> Path:
    """Return the file that a node names. It is normalised, since a multifile has no folders to go up from."""
    with node.blamed():
        return Path(os.path.normpath(node.source.path.parent / path_of(node.text(key).replace("\\", "/"))))


def read_referred(node: Node, kind: str, path: Path) -> Node:
    """Return the root of a file that a node needs, which is to blame if that is missing or faulty."""
    try:
        return parse_tiled(Source.read(path))
    except PlacedError as error:
        if isinstance(error.__cause__, FileNotFoundError | NotADirectoryError):
            raise MissingFileError(str(node.error(f"it needs the {kind} {path}, which is missing"))) from None
        raise node.error(f"the {kind} that it needs is faulty: {error}") from None


def _parse_json(source: Source) -> Node:
    lines = iter(list(_object_lines(source)))

    def node(pairs: list[tuple[str, Any]]) -> Node:
        made = Node(source, next(lines, 1), dict(pairs))
        if len(made.values) < len(pairs):
            raise made.error("this object has the same key twice")
        return made

    try:
        root = json.loads(source.text, object_pairs_hook=node)
    except json.JSONDecodeError as error:
        cause = error.msg[:1].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")
        raise source.error(error.lineno, f"this is not valid JSON: {cause}, at column {error.colno}") from None
    except ValueError:  # Python refuses to read a whole number of thousands of digits
        raise source.error(next(lines, None), "a number is too long") from None
    return root if isinstance(root, Node) else Node(source, 1, {"items": root})  # object types are a bare list


def _object_lines(source: Source) -> Iterator[int]:
    """Yield the line on which each JSON object opens, in the order in which they close, as the parser reports them."""
    opened: list[int] = []
    line, counted = 1, 0
    with source.at(None):
        check_limit("lists and objects", sum(map(source.text.count, "[{")), MAX_NODES)
    for token in JSON_TOKEN.finditer(source.text):
        mark = source.text[token.start()]
        if mark in "[{":
            line, counted = line + source.text.count("\n", counted, token.start()), token.start()
            opened.append(line)
            if len(opened) > MAX_DEPTH:
                with source.at(line):
                    check_limit("brackets within each other", len(opened), MAX_DEPTH)
        elif mark in "]}":
            if not opened:
                return  # the parser gets no further either
            start = opened.pop()
            if mark == "}":
                yield start


class _XmlTree:
    """Builds nodes as elements go by."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartElementHandler, self._parser.EndElementHandler = self._start, self._end
        self._parser.CharacterDataHandler, self._parser.EntityDeclHandler = self._add_text, self._refuse_entity
        self._skipped = source.opening.partition("<")[0].count("\n")  # blank lines, of which XML allows none
        self._root = Node(source, 1, {})
        self._open: list[tuple[Node, list[str]]] = []

    def parse(self) -> Node:
        source = self._source
        # The parser decodes the bytes, but a byte-order mark outranks a declaration, which editors leave as it was.
        document = source.data if source.encoding == "utf-8" else source.text
        try:
            check_limit("elements", source.data.count(b"<") - source.data.count(b"</"), MAX_NODES)
            self._parser.Parse(document.lstrip(), True)
        except expat.ExpatError as error:
            cause = f"this is not valid XML: {expat.ErrorString(error.code)}, at column {error.offset + 1}"
            advice = "; is the file in the encoding that it declares?" * (error.code == INVALID_TOKEN)
            raise source.error(error.lineno + self._skipped, cause + advice) from None
        except NavError as error:
            raise source.error(self._line(), str(error)) from None
        except (LookupError, ValueError):
            raise source.error(1, "the encoding that it declares cannot be read; save the file as UTF-8") from None
        return self._root

    def _line(self) -> int:
        return self._parser.CurrentLineNumber + self._skipped

    def _refuse_entity(self, *_details: object) -> None:
        raise NavError("it declares an XML entity, which Tiled never does")

    def _start(self, _tag: str, attributes: dict[str, str]) -> None:
        check_limit("elements within each other", len(self._open) + 1, MAX_DEPTH)
        values = {key: value for key, value in attributes.items() if key != "layers" and key not in LISTS.values()}
        self._open.append((Node(self._source, self._line(), dict(values)), []))

    def _add_text(self, text: str) -> None:
        self._open[-1][1].append(text)

    def _end(self, tag: str) -> None:
        node, pieces = self._open.pop()
        values, text = node.values, "".join(pieces)
        if not self._open:
            self._root, values["type"] = node, tag
            return
        parent = self._open[-1][0].values
        if tag in ("data", "chunk"):
            node.data_line = node.line
            values["data"] = (
                [tile.values.get("gid", "0") for tile in values.pop("tiles")] if "tiles" in values else text
            )
        elif tag in ("property", "item"):
            is_list = values.get("type") == "list"
            values["value"] = values.get("items", []) if is_list else values.get("value", values.get("default", text))
        if tag in LAYER_TYPES:
            values["type"] = LAYER_TYPES[tag]
            parent.setdefault("layers", []).append(node)
        elif tag in LISTS:
            parent.setdefault(LISTS[tag], []).append(node)
        elif tag in WRAPPERS:
            parent.update(values)
            self._open[-1][0].data_line = node.data_line or self._open[-1][0].data_line
        elif tag in ("polygon", "polyline"):
            pairs = (pair.partition(",") for pair in values.get("points", "").split())
            parent[tag] = [Node(self._source, node.line, {"x": x, "y": y}) for x, _, y in pairs]
        elif tag in ("ellipse", "capsule", "point", "text"):
            parent[tag] = True
        elif tag in ("tileoffset", "grid"):
            parent[tag] = node
        elif tag == "image":
            parent[tag] = values.get("source") or values.get("format", "")  # it may be embedded
            parent.update({tag + key: values[key] for key in ("width", "height") if key in values})
