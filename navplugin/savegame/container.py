"""The bytes of a saved game: a header, and two packed documents. `docs/saving.md` describes them."""

import hashlib
import io
import json
import struct
import zlib
from typing import Any, NamedTuple, Protocol

from navplugin.errors import NavError
from navplugin.layout.files.limits import MAX_BYTES, check_limit
from navplugin.layout.files.source import SAVED_GAME

MAGIC = SAVED_GAME
VERSION = 3
EARLY_VERSION = 1  # the only other that a release wrote
HEADER = struct.Struct("<16sIII32s")  # the magic, the version, each document's packed size, and their SHA-256
VERSION_END = len(MAGIC) + 4  # every version begins alike as far as this
MAX_UNPACKED = 128 * 2**20  # bytes of one document
MAX_VALUES = 10_000_000  # commas and opening brackets in one, each of which becomes a Python object
ATTACHED = "$bytes"  # the key of a table that stands for some, by their offset and size
PACKING = 1  # zlib's fastest, since a game saves in mid-play


class Readable(Protocol):
    """A binary file that is open for reading."""

    def read(self, size: int, /) -> bytes:
        """Return up to `size` bytes."""


class Packed(NamedTuple):
    """The documents, still packed."""

    lasting: bytes
    working: bytes


def pack(document: Any) -> bytes:
    """Return a document's bytes, unless `unpack` would refuse them. Any `bytes` in it follow its JSON."""
    attached = io.BytesIO()

    def attach(data: bytes) -> dict[str, list[int]]:
        return {ATTACHED: [attached.tell(), attached.write(data)]}

    text = json.dumps(document, separators=(",", ":"), check_circular=False, default=attach).encode()
    _check_size(text)
    if not attached.tell():
        return zlib.compress(text, PACKING)
    check_limit("bytes when unpacked", attached.tell(), MAX_UNPACKED)
    runs = zlib.compressobj(PACKING, strategy=zlib.Z_RLE)  # numbers hold little to pack but runs of zeros
    return b"".join([zlib.compress(text, PACKING), runs.compress(attached.getvalue()), runs.flush()])


def unpack(data: bytes) -> Any:
    """Return the document that some bytes hold."""

    def detach(table: dict[str, Any]) -> Any:
        match table.get(ATTACHED):
            case [int(start), int(size)]:
                return attached[start : start + size]
        return table

    try:
        text = (stream := zlib.decompressobj()).decompress(data, MAX_UNPACKED + 1)
        _check_size(text)
        attached = memoryview(zlib.decompressobj().decompress(stream.unused_data, MAX_UNPACKED + 1))
        check_limit("bytes when unpacked", len(attached), MAX_UNPACKED)
        return json.loads(text, object_hook=detach if attached else None)
    except (zlib.error, ValueError, RecursionError):
        raise NavError("it is damaged: its contents are not packed JSON") from None


def sealed(packed: Packed) -> bytes:
    """Return a whole file."""
    body = b"".join(packed)
    check_limit("bytes", HEADER.size + len(body), MAX_BYTES)
    return HEADER.pack(MAGIC, VERSION, *map(len, packed), _digest(VERSION, body)) + body


def unsealed(stream: Readable) -> Packed:
    """Read a saved game, and nothing that follows it."""
    head = _read(stream, HEADER.size)
    if not head or not MAGIC.startswith(head[: len(MAGIC)]):
        raise NavError("it is not a saved world" if head else "it is empty")
    version = int.from_bytes(head[len(MAGIC) : VERSION_END], "little")
    if version > VERSION:
        raise NavError(f"it is of version {version}, and this navplugin reads up to version {VERSION}; upgrade it")
    if len(head) < HEADER.size:
        raise NavError(f"it is cut short, after {len(head)} bytes")
    _, _, first, second, digest = HEADER.unpack(head)
    check_limit("bytes", size := HEADER.size + first + second, MAX_BYTES)
    body = _read(stream, first + second)
    if len(body) < first + second:
        raise NavError(f"it is cut short: {HEADER.size + len(body):,} of its {size:,} bytes are there")
    if version not in (EARLY_VERSION, VERSION) or _digest(version, body) != digest:
        raise NavError("it is damaged: its contents do not match its header")
    return Packed(body[:first], body[first:])


def _digest(version: int, body: bytes) -> bytes:
    """Return a file's SHA-256. Unless that is early, it takes in the version, so that damage to that shows too."""
    return hashlib.sha256(body if version == EARLY_VERSION else body + bytes([version])).digest()


def _check_size(text: bytes) -> None:
    check_limit("bytes when unpacked", len(text), MAX_UNPACKED)
    check_limit("values", sum(map(text.count, (b",", b"[", b"{"))), MAX_VALUES)


def _read(stream: Readable, size: int) -> bytes:
    """Read as many bytes as there are, up to `size`. A pipe or a socket gives them a few at a time."""
    found = io.BytesIO()
    while found.tell() < size and (more := stream.read(size - found.tell())):
        found.write(more)
    return found.getvalue()
