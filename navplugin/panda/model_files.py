"""Finds and loads a model file, with or without a ShowBase."""

import base64
import json
import os
import struct
import tempfile
import urllib.parse
from pathlib import Path
from typing import Any

from panda3d.core import DSearchPath, Filename, Loader, LoaderOptions, NodePath, VirtualFileSystem, get_model_path

from navplugin.errors import NavError, shown

GLTF_EXTENSIONS = ("gltf", "glb")
IMPLIED_EXTENSIONS = ("", ".bam", ".egg", ".pz", ".bam.pz", ".egg.pz")  # as in loader.load_model("models/box")
COMPRESSIONS = {
    "EXT_meshopt_compression": "meshopt",
    "KHR_meshopt_compression": "meshopt",
    "KHR_draco_mesh_compression": "Draco",
}
GLB_HEADER, GLB_CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")


def find_model(file: Any) -> Filename:
    """Return a file in the virtual file system: as it is named, or else on the model path."""
    if not isinstance(file, str | Filename | os.PathLike):
        raise NavError(f"the model must be a NodePath or a file's name, not {shown(file)}")
    text = file.get_fullpath() if isinstance(file, Filename) else os.fsdecode(file)
    if not text or "\0" in text:
        raise NavError(f"{shown(text)} is not a file's name")
    names = [text] if isinstance(file, Filename) else [text, Filename.from_os_specific(text).get_fullpath()]
    files, folders = VirtualFileSystem.get_global_ptr(), DSearchPath(get_model_path().get_value())
    folders.prepend_directory(files.get_cwd())
    folders.prepend_directory(Filename.from_os_specific(str(Path.cwd())))  # Panda3D does not follow os.chdir
    for extension in IMPLIED_EXTENSIONS:
        for name in names:
            found = Filename(name + extension)
            if files.resolve_filename(found, folders) and files.is_regular_file(found):
                found.make_absolute(files.get_cwd())
                return found
    raise NavError(f"there is no file {text!r}, here or on Panda3D's model-path")


def load_model(file: Filename) -> NodePath:
    """Return a file's scene."""
    if file.get_extension() in ("PZ", "GZ"):  # Panda3D knows these in small letters only
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, file.get_basename().lower())
            copy.write_bytes(_read(file))
            return load_model(Filename.from_os_specific(str(copy)))
    if file.get_fullpath().lower().removesuffix(".pz").removesuffix(".gz").endswith(GLTF_EXTENSIONS):
        return _load_gltf(file)
    # The caches go by a file's time in whole seconds, and would give the old model after a quick change.
    options = LoaderOptions(LoaderOptions.LF_no_cache | LoaderOptions.LF_report_errors)
    options.set_texture_flags(0)
    node = Loader.get_global_ptr().load_sync(file, options)
    if node is None:
        raise NavError("Panda3D cannot load it: it is broken, or not a model. Panda3D's own message is on stderr")
    return NodePath(node)


def _read(file: Filename) -> bytes:
    try:
        return bytes(VirtualFileSystem.get_global_ptr().read_file(file, True))
    except OSError:
        raise NavError(f"{file.get_fullpath()!r} cannot be read") from None


def _load_gltf(file: Filename) -> NodePath:
    """Load glTF by way of a plain copy without pictures, since panda3d-gltf reads only from the real disk."""
    import gltf  # only here, as it is slow to import

    try:
        scene, binary = _split_gltf(_read(file))
        for name in (*scene.get("extensionsRequired", ()), *scene.get("extensionsUsed", ())):
            if name in COMPRESSIONS:
                raise NavError(
                    f"it is compressed with {COMPRESSIONS[name]}, which Panda3D cannot read; export it without"
                )
        scene |= {"images": [], "textures": [], "animations": []}
        scene["materials"] = [{"doubleSided": each.get("doubleSided", False)} for each in scene.get("materials", ())]
        scene["materials"].append({})
        for primitive in (each for mesh in scene.get("meshes", ()) for each in mesh["primitives"]):
            primitive.setdefault("material", len(scene["materials"]) - 1)  # or panda3d-gltf prints a warning
        with tempfile.TemporaryDirectory() as folder:
            for number, buffer in enumerate(scene.get("buffers", ())):
                Path(folder, f"{number}.bin").write_bytes(_buffer(buffer, binary, file))
                buffer["uri"] = f"{number}.bin"
            Path(folder, "scene.gltf").write_text(json.dumps(scene), encoding="utf-8")
            return NodePath(gltf.load_model(str(Path(folder, "scene.gltf"))))
    except NavError:
        raise
    except Exception as error:  # panda3d-gltf checks nothing, so a broken file may raise anything
        raise NavError(f"it is not sound glTF 2 ({type(error).__name__}: {error})") from None


def _split_gltf(data: bytes) -> tuple[Any, bytes]:
    """Return a .gltf or .glb file's JSON, and the binary chunk of a .glb."""
    if not data.startswith(b"glTF"):
        return json.loads(data), b""
    chunks, start = [], GLB_HEADER.size
    while start < min(len(data), GLB_HEADER.unpack_from(data)[2]):
        size, start = GLB_CHUNK.unpack_from(data, start)[0], start + GLB_CHUNK.size
        if start + size > len(data):
            raise NavError("it is cut short")
        chunks.append(data[start : start + size])
        start += size
    return json.loads(chunks[0]), b"".join(chunks[1:2])


def _buffer(buffer: Any, binary: bytes, file: Filename) -> bytes:
    uri = buffer.get("uri")
    if uri is None:
        data = binary
    elif uri.startswith("data:"):
        data = base64.b64decode(uri.partition(",")[2])
    else:
        data = _read(Filename(Filename(file.get_dirname()), Filename(urllib.parse.unquote(uri))))
    if len(data) < buffer["byteLength"]:
        raise NavError("one of its buffers is cut short")
    return data
