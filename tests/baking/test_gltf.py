"""Each way in which glTF 2.0 may store a mesh."""

import base64
import json

import numpy as np
import pytest
from gltf._loader import GltfLoader
from levels import configured, surfaces
from panda3d.core import Filename, NodePath

from navplugin import NavError, World, bake

SQUARE = np.array([(0, 0, 0), (0, 0, 8), (8, 0, 8), (8, 0, 0)], "<f4")  # y is up, and this goes round anticlockwise
CORNERS = np.array([0, 1, 2, 0, 2, 3], "<u2")
TYPES = {"u1": 5121, "i2": 5122, "u2": 5123, "f4": 5126}


def stored(*arrays, accessor=(), view=(), node=(), **primitive):
    """Return a file with a view and an accessor for each array. The first holds positions, and gets the changes."""
    starts = np.cumsum([0, *(each.nbytes for each in arrays)]).tolist()
    views = [{"buffer": 0, "byteOffset": starts[n], "byteLength": each.nbytes} for n, each in enumerate(arrays)]
    accessors = [
        {"bufferView": n, "componentType": TYPES[each.dtype.str[1:]], "count": len(each), "type": "SCALAR"}
        for n, each in enumerate(arrays)
    ]
    accessors[0].update(accessor, type="VEC3")
    views[0].update(view)
    data = base64.b64encode(b"".join(each.tobytes() for each in arrays)).decode()
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, **dict(node)}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, **primitive}]}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": starts[-1], "uri": f"data:application/octet-stream;base64,{data}"}],
    }


SPARSE = {"count": 1, "indices": {"bufferView": 2, "componentType": 5121}, "values": {"bufferView": 3}}
FORMS = {
    "indexed": stored(SQUARE, CORNERS, indices=1),
    "offset": stored(np.vstack([SQUARE * 0, SQUARE[CORNERS]]), accessor={"byteOffset": 48, "count": 6}),
    "interleaved": stored(
        np.hstack([SQUARE + 1, SQUARE])[CORNERS], accessor={"byteOffset": 12}, view={"byteStride": 24}
    ),
    "strip": stored(SQUARE[[0, 1, 3, 2]], mode=5),
    "fan": stored(SQUARE, mode=6),
    "sparse": stored(
        SQUARE * np.float32([[1], [1], [0.5], [1]]),
        CORNERS,
        np.array([2, 0, 0, 0], "u1"),
        SQUARE[2:3],
        accessor={"sparse": SPARSE},
        indices=1,
    ),
    "quantized": stored(np.pad(SQUARE, ((0, 0), (0, 1))).astype("<u2"), view={"byteStride": 8}, mode=6),
    "normalized": stored(
        np.pad(SQUARE / 8 * 32767, ((0, 0), (0, 1))).astype("<i2"),
        accessor={"normalized": True},
        view={"byteStride": 8},
        node={"scale": [8, 8, 8]},
        mode=6,
    ),
}


def baked(tmp_path, document):
    (tmp_path / "floor.gltf").write_text(json.dumps(document))
    return bake(tmp_path / "floor.gltf")


@pytest.mark.parametrize("form", FORMS)
def test_a_floor_is_the_same_however_it_is_stored(tmp_path, form):
    world = World(baked(tmp_path, FORMS[form]))
    for start, goal in (((1, -1), (7, -7)), ((7, -1), (1, -7))):
        assert world.find_path(start, goal).length == pytest.approx(6 * 2**0.5)
    assert world.find_path((1, -1), (11, -1)) is None


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (stored(SQUARE, accessor={"count": 2**31}), "limit of 20,000,000 triangles"),
        (stored(SQUARE, accessor={"count": 3000}), "too short for the 3,000 elements"),
        (stored(SQUARE, accessor={"count": -3}), "-3 for a count"),
        (stored(SQUARE, CORNERS + 1, indices=1), "names a vertex that it does not have"),
        (stored(SQUARE * np.float32("nan")), "not finite"),
        (stored(SQUARE, node={"children": [0, 0]}), "one that holds itself"),
        (stored(SQUARE, mode=1), "no visible or collision geometry"),
        (stored(SQUARE) | {"scenes": [{}]}, "no visible or collision geometry"),
        (stored(SQUARE) | {"scenes": []}, "it has no scene"),
    ],
)
def test_a_faulty_mesh_is_refused_with_its_cause(tmp_path, document, cause):
    with pytest.raises(NavError, match=cause):
        baked(tmp_path, document)


DRACO = {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}
FLOOR = stored(SQUARE, CORNERS, indices=1)


@pytest.mark.parametrize("name", ["EXT_mesh_gpu_instancing", "KHR_node_visibility", "ACME_portals", *DRACO])
def test_an_extension_that_may_move_a_wall_is_refused_only_if_it_is_required(tmp_path, name):
    assert list(baked(tmp_path, FLOOR | {"extensionsUsed": [name]})) == ["level"]
    with pytest.raises(NavError, match=f"{name}|Draco"):
        baked(tmp_path, FLOOR | {"extensionsUsed": [name], "extensionsRequired": [name]})


def test_extensions_for_looks_may_be_required(tmp_path):
    names = ["KHR_materials_unlit", "KHR_texture_basisu", "EXT_texture_webp", "KHR_lights_punctual"]
    assert list(baked(tmp_path, FLOOR | {"extensionsUsed": names, "extensionsRequired": names})) == ["level"]


def test_a_mesh_with_nothing_to_fall_back_on_is_refused_though_its_compression_is_not_required(tmp_path):
    document = stored(SQUARE, CORNERS, indices=1, extensions=DRACO)
    assert list(baked(tmp_path, document)) == ["level"]
    del document["accessors"][0]["bufferView"]
    with pytest.raises(NavError, match="Draco"):
        baked(tmp_path, document)


def morphed():
    document = stored(SQUARE, CORNERS, SQUARE * 0 + np.float32([2, 4, 0]), indices=1, targets=[{"POSITION": 2}])
    document["accessors"][2]["type"], document["meshes"][0]["weights"] = "VEC3", [0.5]
    return document


def skinned():
    joints, weights = np.zeros((4, 4), "u1"), np.eye(4, dtype="<f4")[[0] * 4]
    document = stored(SQUARE, CORNERS, joints, weights, np.eye(4, dtype="<f4").reshape(1, 16), indices=1)
    for number, kind in ((2, "VEC4"), (3, "VEC4"), (4, "MAT4")):
        document["accessors"][number]["type"] = kind
    document["meshes"][0]["primitives"][0]["attributes"] |= {"JOINTS_0": 2, "WEIGHTS_0": 3}
    nodes = [{"children": [1, 2], "translation": [20, 0, 0]}, {"mesh": 0, "skin": 0, "translation": [0, 5, 0]}, {}]
    return document | {"nodes": nodes, "skins": [{"joints": [2], "inverseBindMatrices": 4}]}


@pytest.mark.parametrize(
    ("document", "settings", "low"),
    [
        (morphed(), "", (1, -8, 2)),
        (skinned(), "", (0, -8, 0)),
        (stored(SQUARE[:, [2, 0, 1]].copy(), CORNERS, indices=1), "gltf-skip-axis-conversion true", (0, 0, 0)),
        (stored(SQUARE, CORNERS, indices=1, node={"translation": [3, 0, 0]}), "gltf-flatten-nodes true", (3, -8, 0)),
    ],
)
def test_a_file_bakes_as_the_loader_draws_it(tmp_path, document, settings, low):
    with configured(settings):
        from_file = baked(tmp_path, document)
        loaded = NodePath(GltfLoader.load_file(Filename.from_os_specific(str(tmp_path / "floor.gltf")), None))
    assert from_file.bounds[0] == pytest.approx(low, abs=0.1)
    assert np.array_equal(surfaces(from_file), surfaces(bake(loaded)))
