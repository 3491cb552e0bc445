"""Frees a Windows extension of its need for python3.dll, which a game frozen by `build_apps` does not have.

An abi3 extension imports from python3.dll, which only forwards to python311.dll or the like. A wheel cannot bring a
copy, since each version of Python has its own. So that entry is taken out of the import table after linking, and
binding.c fills it in as the extension loads.
"""

import struct
from pathlib import Path

BINDER = "building/binding.c"
FORWARDER = b"python3.dll\0"
ENTRY = struct.Struct("<12xI4x")  # of the import table, with the address of a DLL's name
SECTION = struct.Struct("<12xIII16x")  # its address in memory, and its size and offset in the file
IMPORT_DIRECTORY = 120  # the offset of the table's address and size, in a 64-bit optional header


def hide_python(extension: Path) -> None:
    """Move python3.dll to the head of an extension's import table, and have the table begin after it."""
    image = bytearray(extension.read_bytes())
    (header,) = struct.unpack_from("<I", image, 0x3C)
    section_count, optional_size = struct.unpack_from("<6xH12xH", image, header)
    optional = header + 24
    sections = list(SECTION.iter_unpack(image[optional + optional_size :][: section_count * SECTION.size]))

    def offset_of(address: int) -> int:
        return next(int(offset + address - start) for start, size, offset in sections if 0 <= address - start < size)

    table, table_size = struct.unpack_from("<II", image, optional + IMPORT_DIRECTORY)
    first = entry = offset_of(table)
    while (name := ENTRY.unpack_from(image, entry)[0]) and not image.startswith(FORWARDER, offset_of(name)):
        entry += ENTRY.size
    if not name:
        raise ValueError(f"{extension} does not import python3.dll")
    image[first : entry + ENTRY.size] = image[entry : entry + ENTRY.size] + image[first:entry]
    struct.pack_into("<II", image, optional + IMPORT_DIRECTORY, table + ENTRY.size, table_size - ENTRY.size)
    extension.write_bytes(image)
