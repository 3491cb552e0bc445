"""A file as clean text, and errors that say where in it they are."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from navplugin.errors import NavError
from navplugin.layout.files.limits import MAX_LINES, check_limit
from navplugin.layout.files.storage import read_bytes

SAVED_GAME = b"navplugin world\n"  # what one begins with
END_OF_FILE = "\x1a"  # which some Windows programs append
OPENING = 10_000  # bytes by which a file's format is told


class PlacedError(NavError):
    """An error whose message already names its file."""


@dataclass(frozen=True)
class Source:
    """A file's name and bytes."""

    path: Path
    data: bytes = b""

    @classmethod
    def read(cls, path: Path) -> "Source":
        """Read a file."""
        with cls(path).at(None):
            try:
                source = cls(path, read_bytes(path))
            except OSError as error:
                raise NavError(f"cannot be read: {cause_of(error)}") from error
        if source.data.startswith(SAVED_GAME):
            raise source.error(None, "this is a saved game, not a layout; open it with World.load or NavPlugin.load")
        return source

    @property
    def encoding(self) -> str:
        """Which of UTF-8, UTF-16 and UTF-32 it is in."""
        return json.detect_encoding(self.data)

    @property
    def opening(self) -> str:
        """Its first lines, well enough to tell its format by."""
        return _with_line_feeds(self.data[:OPENING].decode(self.encoding, "replace"))

    @cached_property
    def text(self) -> str:
        """Its text, with no byte-order mark, and with every line ended by a line feed alone."""
        try:
            text = _with_line_feeds(self.data.decode(self.encoding)).rstrip(END_OF_FILE)
        except UnicodeDecodeError as error:
            line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
            raise self.error(line, f"this is not {error.encoding.upper()} text; save the file as UTF-8") from None
        if "\0" in text:
            raise self.error(text.count("\n", 0, text.index("\0")) + 1, "this is binary data, not text")
        with self.at(None):
            check_limit("lines", text.count("\n"), MAX_LINES)
        if not text.strip():
            raise self.error(1, "the file is empty")
        return text

    def error(self, line: int | None, cause: str) -> PlacedError:
        """Return an error about a line, or about the whole file."""
        return PlacedError(f"{self.path}: {cause}" if line is None else f"{self.path}, line {line}: {cause}")

    @contextlib.contextmanager
    def at(self, line: int | None) -> Iterator[None]:
        """Put the file and a line in front of any NavError from within that has none yet."""
        try:
            yield
        except PlacedError:
            raise
        except NavError as error:
            raise self.error(line, str(error)) from error.__cause__

    def line_at(self, offset: int) -> int:
        """Return the number of the line that holds a character."""
        return self.text.count("\n", 0, offset) + 1

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield each line that is not blank, after its number."""
        number, counted = 1, 0
        for found in re.finditer(r"[^\n]+", self.text):
            number, counted = number + self.text.count("\n", counted, found.start()), found.start()
            if not found[0].isspace():
                yield number, found[0]


def cause_of(error: OSError) -> str:
    """Return why the system refused, to follow a colon. Windows has several ways to say that a file is missing."""
    cause = "no such file or directory" if isinstance(error, FileNotFoundError) else error.strerror or str(error)
    return cause[:1].lower() + cause[1:]


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
