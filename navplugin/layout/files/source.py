"""A file as clean text, and errors that say where in it they are."""

import codecs
import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from navplugin.errors import NavError
from navplugin.layout.files.limits import MAX_LINES, check_limit
from navplugin.layout.files.storage import read_bytes

MARKS = (  # UTF-32's come first, since one of them begins as UTF-16's does
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
    ((codecs.BOM_UTF8,), "utf-8"),
)
XML_ENCODING = re.compile(rb"\s*<\?xml[^>]{0,100}encoding\s*=\s*[\"']([\w-]{1,40})[\"']")
SAVED_GAME = b"navplugin world\n"  # what one begins with
END_OF_FILE = "\x1a"  # which some Windows programs append


class PlacedError(NavError):
    """An error whose message already names its file."""


@dataclass(frozen=True)
class Source:
    """A file's text, with no byte-order mark, and with every line ended by a line feed alone."""

    path: Path
    text: str = ""

    @classmethod
    def read(cls, path: Path) -> "Source":
        """Read and decode a file."""
        unread = cls(path)
        with unread.at(None):
            try:
                data = read_bytes(path)
            except OSError as error:
                raise NavError(f"cannot be read: {cause_of(error)}") from error
        if data.startswith(SAVED_GAME):
            raise unread.error(None, "this is a saved game, not a layout; open it with World.load or NavPlugin.load")
        encoding = _encoding_of(data)
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError as error:
            line = data[: error.start].decode(encoding, "replace").count("\n") + 1
            raise unread.error(line, f"this is not {encoding.upper()} text; save the file as UTF-8") from None
        source = cls(path, text.lstrip("\ufeff").rstrip(END_OF_FILE).replace("\r\n", "\n").replace("\r", "\n"))
        if "\0" in source.text:
            raise source.error(source.line_at(source.text.index("\0")), "this is binary data, not text")
        with source.at(None):
            check_limit("lines", source.text.count("\n"), MAX_LINES)
        if not source.text.strip():
            raise source.error(1, "the file is empty")
        return source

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
    """Return why the system refused, to follow a colon."""
    cause = error.strerror or str(error)
    return cause[:1].lower() + cause[1:]


def _encoding_of(data: bytes) -> str:
    for marks, encoding in MARKS:
        if data.startswith(marks):
            return encoding
    if len(data) > 1 and (data[0] == 0) != (data[1] == 0):  # every format begins with an ASCII character
        return "utf-16-le" if data[0] else "utf-16-be"
    declared = XML_ENCODING.match(data)
    if declared and re.fullmatch(rb"(?i)iso-8859-\d+|latin-?1|(windows-|cp)125\d|shift_jis|gbk|big5", declared[1]):
        with contextlib.suppress(LookupError):
            return codecs.lookup(declared[1].decode()).name
    return "utf-8"
