"""Loads glTF by way of a plain copy of what a bake needs, since panda3d-gltf reads only from the real disk."""

import base64
import functools
import json
import re
import struct
import tempfile
import urllib.parse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from panda3d.core import ConfigVariableBool, ConfigVariableString, NodePath

from navplugin.baking.mesh import MAX_NODES
from navplugin.errors import NavError, shown
from navplugin.panda.levels.gltf_meshes import MeshRewriter

COMPRESSIONS = {
    "EXT_meshopt_compression": "meshopt",
    "KHR_meshopt_compression": "meshopt",
    "KHR_draco_mesh_compression": "Draco",
}
# A file may require these: Panda3D reads them, or they change only how it looks. Any other might move a wall.
HARMLESS = re.compile(
    r"[A-Z0-9]+_(materials|texture|lights)(_\w+)?|KHR_(mesh_quantization|animation_pointer|xmp_json_ld)"
    r"|BP_zup|BP_physics_engine|BLENDER_physics|PANDA3D_physics_collision_shapes"
)
UNUSED = ("images", "textures", "animations", "cameras")
GLB_HEADER, GLB_CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")


def load_gltf(data: bytes, read_beside: Callable[[str], bytes]) -> NodePath:
    """Return the scene of a .gltf or .glb file, given its bytes and a way to read the files that it names."""
    import gltf  # only here, as it is slow to import

    try:
        document, binary = _split(data)
        _check_extensions(document)
        _keep_one_scene(document)
        _drop_looks(document)
        buffers, read_once = document.get("buffers"), functools.cache(read_beside)
        read_buffer = functools.cache(lambda number: _buffer(buffers[number], b"" if number else binary, read_once))
        meshes = MeshRewriter(document, read_buffer).rewrite()
        document["buffers"] = [{"uri": "meshes.bin", "byteLength": len(meshes)}]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "meshes.bin").write_bytes(meshes)
            Path(folder, "scene.gltf").write_text(json.dumps(document), encoding="utf-8")
            settings = gltf.GltfSettings(  # those of the loader's that move anything; flattening would lose marks
                collision_shapes=ConfigVariableString("gltf-collision-shapes", "builtin").get_value(),
                skip_axis_conversion=ConfigVariableBool("gltf-skip-axis-conversion", False).get_value(),
            )
            return NodePath(gltf.load_model(str(Path(folder, "scene.gltf")), settings))
    except (NavError, MemoryError):
        raise
    except Exception as error:  # the JSON may have any shape, so a broken file may raise anything
        raise NavError(f"it is not sound glTF 2 ({type(error).__name__}: {error})") from None


def _split(data: bytes) -> tuple[Any, bytes]:
    """Return a file's JSON, and the binary chunk of a .glb."""
    if not data.startswith(b"glTF"):
        return json.loads(data), b""
    chunks, start = list[bytes](), GLB_HEADER.size
    while start < min(len(data), GLB_HEADER.unpack_from(data)[2]) and len(chunks) < 2:
        size, start = GLB_CHUNK.unpack_from(data, start)[0], start + GLB_CHUNK.size
        if start + size > len(data):
            raise NavError("it is cut short")
        chunks.append(data[start : start + size])
        start += size
    return json.loads(chunks[0]), b"".join(chunks[1:])


def _check_extensions(document: Any) -> None:
    """Refuse what the file cannot do without. An extension that is merely used has plain data to fall back on."""
    required = list(document.get("extensionsRequired", ()))
    required += [
        name for each in document.get("buffers", ())[1:] if "uri" not in each for name in each.get("extensions", ())
    ]
    for primitive in (each for mesh in document.get("meshes", ()) for each in mesh["primitives"]):
        position = primitive["attributes"].get("POSITION")
        if position is not None and "bufferView" not in document["accessors"][position]:
            required += [name for name in primitive.get("extensions", ()) if name in COMPRESSIONS]
    for name in required:
        if name in COMPRESSIONS:
            raise NavError(f"it is compressed with {COMPRESSIONS[name]}, which Panda3D cannot read; export it without")
        if not HARMLESS.fullmatch(name):
            raise NavError(f"it requires the extension {shown(name)}, which Panda3D cannot read; export it without")


def _keep_one_scene(document: Any) -> None:
    """Keep the scene that is shown, unless its nodes hold each other or, by sharing children, are too many."""
    if not document.get("scenes"):
        raise NavError("it has no scene, so nothing in it has a place")
    scene = document["scenes"][document.get("scene", 0)]
    document |= {"scene": 0, "scenes": [scene]}
    extras = scene.get("extras")
    level, count = (
        scene.setdefault("nodes", []) + (extras.get("hidden_nodes", []) if isinstance(extras, dict) else []),
        0,
    )
    while level:
        children = [document["nodes"][number].get("children", ()) for number in level]
        if (count := count + sum(map(len, children))) > MAX_NODES:
            raise NavError(f"it has more than the limit of {MAX_NODES:,} nodes, or one that holds itself")
        level = [child for each in children for child in each]


def _drop_looks(document: Any) -> None:
    """Drop pictures and animation. Of each material, keep only whether it is two-sided."""
    document |= {name: [] for name in UNUSED}
    for node in document.get("nodes", ()):
        node.pop("camera", None)
    materials = [{"doubleSided": each.get("doubleSided", False)} for each in document.get("materials", ())]
    document["materials"] = [*materials, {}]
    for primitive in (each for mesh in document.get("meshes", ()) for each in mesh["primitives"]):
        if primitive.get("material") not in range(len(materials)):  # or panda3d-gltf prints a warning
            primitive["material"] = len(materials)


def _buffer(buffer: Any, binary: bytes, read_beside: Callable[[str], bytes]) -> bytes:
    uri = buffer.get("uri")
    if uri is None:
        data = binary
    elif uri.startswith("data:"):
        data = base64.b64decode(uri.partition(",")[2])
    else:
        data = read_beside(urllib.parse.unquote(uri))
    if len(data) < buffer["byteLength"]:
        raise NavError("one of its buffers is cut short")
    return data
