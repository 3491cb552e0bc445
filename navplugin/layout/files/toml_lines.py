"""Parses TOML, and finds what `tomllib` does not tell: the line of each table and key, and so their order."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from navplugin.errors import NavError
from navplugin.layout.files.limits import MAX_DEPTH, MAX_MARKS, MAX_NODES, MAX_PARTS, check_limit
from navplugin.layout.files.source import Source

# A string that is never closed matches all the same, so that no text is scanned twice.
TOKEN = re.compile(
    r"""
    "{3}(?:[^"\\]++|\\.|"(?!""))*+"{0,5} | '{3}(?:[^']++|'(?!''))*+'{0,5}
    | "(?:[^"\\\n]++|\\[^\n])*+"? | '[^'\n]*+'? | \#[^\n]*+ | [][{}=] | \n\s*+
    """,
    re.VERBOSE | re.DOTALL,
)
POSITION = re.compile(r"(.*) \(at (?:line (\d+), column (\d+)|end of document)\)", re.DOTALL)
EXPLAINED = {"Cannot overwrite a value": "this key is given twice"}
MAX_KEY_LENGTH = 200  # characters; the time that tomllib takes grows with the square of a dotted key's length


@dataclass
class Place:
    """Where a table starts and ends, and the line of each of its keys."""

    line: int = 1
    offset: int = 0
    keys: dict[str, int] = field(default_factory=dict)
    end: int = 0  # the offset after the line of its last value, or 0 if it is an inline table


@dataclass
class Document:
    """A TOML file's values, the place of its top level, and those of the tables in each of its arrays."""

    values: dict[str, Any]
    top: Place
    tables: dict[str, list[Place]]


def parse_toml(source: Source) -> Document:
    """Parse a file, unless it is over a limit."""
    scanner = _Scanner(source.text)
    try:
        scanner.scan()
    except NavError as error:
        raise source.error(scanner.line, str(error)) from None
    try:
        return Document(tomllib.loads(source.text), scanner.top, scanner.tables)
    except tomllib.TOMLDecodeError as error:
        found = POSITION.fullmatch(str(error))
        cause, line, column = found.groups() if found else (str(error), None, None)
        cause = EXPLAINED.get(cause, cause[:1].lower() + cause[1:MAX_KEY_LENGTH])
        where = f"at column {column}" if column else "at the end of the file"
        culprit = source.text.split("\n", int(line))[int(line) - 1][int(column) - 1 :][:1] if line and column else ""
        if not culprit.isascii():  # a curly quote or a no-break space looks like the right thing
            where += f", which is a {unicodedata.name(culprit, 'strange character').lower()}"
        last = source.line_at(len(source.text.rstrip()))
        raise source.error(int(line or last), f"this is not valid TOML: {cause}, {where}") from None
    except ValueError:  # Python refuses to read a whole number of thousands of digits
        digits = re.search(r"[\d_]{600}", source.text)
        raise source.error(source.line_at(digits.start()) if digits else None, "a number is too long") from None


def check_toml_size(text: str) -> None:
    """Refuse text that `parse_toml` would refuse for its size."""
    _Scanner(text).scan()


class _Scanner:
    """Follows brackets, strings and comments. It passes over bad syntax, which tomllib then reports."""

    def __init__(self, text: str) -> None:
        self.line, self.top = 1, Place()
        self.tables: defaultdict[str, list[Place]] = defaultdict(list)
        self._text, self._table = text, self.top
        self._start = 0  # of the statement
        self._key: str | None = None  # the statement's, once its "=" is past
        self._table_count = 0

    def scan(self) -> None:
        check_limit("values", sum(map(self._text.count, ",\"'=")), MAX_MARKS)
        check_limit("lists and tables", sum(map(self._text.count, "[{")), MAX_NODES)
        depth = previous = 0
        for token in TOKEN.finditer(self._text):
            mark = self._text[token.start()]
            if mark in "[{":
                depth += 1
                check_limit("brackets within each other", depth, MAX_DEPTH)
                if mark == "{" and depth == 2 and self._key and self._table is self.top:
                    self._add_table(self._key, token.start())
            elif mark in "]}":
                if (depth := depth - 1) < 0:
                    return  # tomllib gets no further either
                if depth == 0 and self._key is None:
                    name = self._name_before(token.start())
                    self.top.keys.setdefault(name, self.line)
                    self._table = self._add_table(name, self._start)
            elif mark == "=" and depth == 0 and self._key is None:
                self._key = self._name_before(token.start())
                self._table.keys.setdefault(self._key, self.line)
            elif mark == "=":
                check_limit("dots in a key", self._text.count(".", previous, token.start()), MAX_KEY_LENGTH)
            elif mark == "\n" and depth == 0:
                if self._key is not None:
                    self._table.end = token.start() + 1
                self._start, self._key = token.end(), None
            if mark in "\n\"'":
                self.line += token[0].count("\n")
            if mark in "={":
                previous = token.end()
        if self._key is not None:
            self._table.end = len(self._text)

    def _name_before(self, end: int) -> str:
        """Return the first part of the key with which the statement begins."""
        name = self._text[self._start : end].strip("[] \t")
        check_limit("characters in a key", len(name), MAX_KEY_LENGTH)
        return name.partition(".")[0].strip("\"' \t")

    def _add_table(self, name: str, offset: int) -> Place:
        self._table_count += 1
        check_limit("parts", self._table_count, MAX_PARTS)
        self.tables[name].append(place := Place(self.line, offset))
        return place
