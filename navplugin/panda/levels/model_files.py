"""Finds and loads a model file, with or without a ShowBase."""

import os
import re
import struct
import tempfile
import zlib
from pathlib import Path
from typing import Any

from panda3d.core import (
    ConfigVariableString,
    DSearchPath,
    Filename,
    Loader,
    LoaderOptions,
    NodePath,
    VirtualFileSystem,
    get_model_path,
)

from navplugin.errors import NavError, shown
from navplugin.layout.files.formats import PACKED, ZLIB_OR_GZIP
from navplugin.panda.levels.egg_files import check_inclusions
from navplugin.panda.levels.gltf_files import load_gltf

GLTF_EXTENSIONS = ("gltf", "glb")
IMPLIED_EXTENSIONS = (".bam", ".egg", ".pz", ".bam.pz", ".egg.pz")  # as in loader.load_model("models/box")
AXISLESS_EXTENSIONS = ("obj", "ply", "stl", "off")  # these formats do not say which way is up
MAX_MODEL_BYTES = 1 << 30  # of a model's file, or of a buffer beside it
MAX_UNPACKED_BYTES = 1 << 28  # of a .pz or .gz file
BAM_MAGIC = b"pbj\0\n\r"
BAM_END = b"\x01\0\0\0\x01"  # the datagram that ends a scene,
BAM_ENDED_FROM = 6, 21  # from this version on
PACKED_BLOCK = 1 << 14  # bytes, which unpack to 17 MB at most


def find_model(file: Any) -> Filename:
    """Return a file in the virtual file system: as it is named, or else on the model path."""
    if not isinstance(file, str | Filename | os.PathLike):
        raise NavError(f"the model must be a NodePath or a file's name, not {shown(file)}")
    text = file.get_fullpath() if isinstance(file, Filename) else os.fsdecode(file)
    if not text or re.search("[\0\ud800-\udfff]", text):  # Panda3D takes only valid Unicode
        raise NavError(f"{shown(text)} is not a file's name")
    names = [text] if isinstance(file, Filename) else [text, Filename.from_os_specific(text).get_fullpath()]
    files, folders = VirtualFileSystem.get_global_ptr(), DSearchPath(get_model_path().get_value())
    folders.prepend_directory(files.get_cwd())
    folders.prepend_directory(Filename.from_os_specific(str(Path.cwd())))  # Panda3D does not follow os.chdir
    configured = ConfigVariableString("default-model-extension").get_value()
    for extension in ("", configured, f"{configured}.pz", *IMPLIED_EXTENSIONS):
        for name in names:
            found = Filename(name + extension)
            if files.resolve_filename(found, folders) and files.is_regular_file(found):
                found.make_absolute(files.get_cwd())
                return found
    raise NavError(f"there is no file {text!r}, here or on Panda3D's model-path")


def load_model(file: Filename) -> NodePath:
    """Return a file's scene."""
    _check_size(file)
    if file.get_extension() in ("PZ", "GZ"):  # Panda3D knows these in small letters only
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, file.get_basename().lower())
            copy.write_bytes(_read(file, unpack=False))
            return load_model(Filename.from_os_specific(str(copy)))
    if _extension(file) in GLTF_EXTENSIONS:
        return load_gltf(_read(file), lambda name: _read_beside(file, name))
    if _extension(file) == "bam":
        _check_whole(_read(file))
    if _extension(file) == "egg":
        check_inclusions(file, lambda each: _read_beside(each, each.get_basename()))
    # The caches go by a file's time in whole seconds, and would give the old model after a quick change.
    options = LoaderOptions(LoaderOptions.LF_no_cache | LoaderOptions.LF_report_errors)
    options.set_texture_flags(0)
    try:
        node = Loader.get_global_ptr().load_sync(file, options)
    except AssertionError:  # how one of Panda3D's own checks fails
        node = None
    if node is None:
        raise NavError("Panda3D cannot load it: it is broken, or not a model. Panda3D's own message is on stderr")
    return NodePath(node)


def states_its_axes(file: Filename) -> bool:
    """Say whether a file's format tells the loader which way is up."""
    return _extension(file) not in AXISLESS_EXTENSIONS


def _extension(file: Filename) -> str:
    return file.get_basename().lower().removesuffix(".pz").removesuffix(".gz").rpartition(".")[2]


def _check_size(file: Filename) -> None:
    """Refuse a file that is too large, or would be once unpacked, without holding all of that."""
    found = VirtualFileSystem.get_global_ptr().get_file(file, True)
    if not (found and found.is_regular_file()):
        raise NavError(f"there is no file {file.get_fullpath()!r}")
    if found.get_file_size() > MAX_MODEL_BYTES:
        raise NavError(f"{file.get_basename()!r} has more than the limit of {MAX_MODEL_BYTES:,} bytes")
    if f".{file.get_extension().lower()}" in PACKED:
        data, stream, size = _read(file, unpack=False), zlib.decompressobj(ZLIB_OR_GZIP), 0
        for start in range(0, len(data), PACKED_BLOCK):
            try:
                size += 0 if stream.eof else len(stream.decompress(data[start : start + PACKED_BLOCK]))
            except zlib.error:
                raise NavError("it is not packed as its name says, or is damaged") from None
            if size > MAX_UNPACKED_BYTES:
                raise NavError(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes")


def _check_whole(bam: bytes) -> None:
    """Refuse a bam file whose datagrams do not lead to its end. Panda3D would wait for the rest for ever."""
    end, size = len(BAM_MAGIC), 1
    while size and end < len(bam):
        size = int.from_bytes(bam[end : end + 4], "little")
        end += 4 + size
    is_whole = bam.startswith(BAM_MAGIC) and size and end == len(bam) >= 14
    if not (is_whole and (bam.endswith(BAM_END) or struct.unpack_from("<HH", bam, 10) < BAM_ENDED_FROM)):
        raise NavError("it is cut short or damaged, or is no bam file; copy or export it again")


def _read_beside(file: Filename, name: str) -> bytes:
    _check_size(other := Filename(Filename(file.get_dirname()), Filename(name)))
    return _read(other)


def _read(file: Filename, *, unpack: bool = True) -> bytes:
    try:
        return bytes(VirtualFileSystem.get_global_ptr().read_file(file, unpack))
    except OSError:
        raise NavError(f"{file.get_fullpath()!r} cannot be read") from None
