"""Rewrites a glTF file's meshes as plain, checked triangles.

panda3d-gltf trusts every count, so that a wrong one can abort the process. It also misreads sparse and quantized
positions, and those that have an offset and no indices.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from navplugin.baking.mesh import MAX_TRIANGLES
from navplugin.errors import NavError, shown

MAX_STORED_TRIANGLES = 4 * MAX_TRIANGLES  # more than are baked, since some may be tagged to be ignored
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
UNSIGNED_BYTE, UNSIGNED_INT, FLOAT = 5121, 5125, 5126
WIDTHS = {"SCALAR": 1, "VEC3": 3, "MAT4": 16}
TRIANGLES, STRIP, FAN = 4, 5, 6  # a primitive's modes, other than points and lines


class MeshRewriter:
    """Reads a file's accessors, and writes new ones.

    Args:
        document: The file's JSON, which `rewrite` changes.
        read_buffer: Returns the bytes of one of its buffers.
    """

    def __init__(self, document: Any, read_buffer: Callable[[int], bytes]) -> None:
        self._document, self._read_buffer = document, read_buffer
        self._data = bytearray()
        self._accessors: list[dict[str, Any]] = []
        self._views: list[dict[str, Any]] = []

    def rewrite(self) -> bytearray:
        """Leave each primitive its morphed triangles and its material, and return the one buffer that they use."""
        meshes = self._document.get("meshes", ())
        for mesh in meshes:
            mesh["primitives"] = [each for each in mesh["primitives"] if self._triangle_count(each)]
        if sum(self._triangle_count(each) for mesh in meshes for each in mesh["primitives"]) > MAX_STORED_TRIANGLES:
            raise NavError(f"it holds more than the limit of {MAX_STORED_TRIANGLES:,} triangles; export a simpler one")
        for mesh in meshes:
            weights = mesh.pop("weights", ())
            mesh["primitives"] = [self._rewritten(each, weights) for each in mesh["primitives"]]
        for skin in self._document.get("skins", ()):
            if "inverseBindMatrices" in skin:
                skin["inverseBindMatrices"] = self._written(
                    self._values(skin["inverseBindMatrices"], "MAT4"), FLOAT, "MAT4"
                )
        self._document |= {"accessors": self._accessors, "bufferViews": self._views}
        return self._data

    def _triangle_count(self, primitive: Any) -> int:
        mode = primitive.get("mode", TRIANGLES)
        if mode not in (TRIANGLES, STRIP, FAN) or "POSITION" not in primitive["attributes"]:
            return 0
        accessor = self._document["accessors"][primitive.get("indices", primitive["attributes"]["POSITION"])]
        corners = _whole(accessor["count"])
        return corners // 3 if mode == TRIANGLES else max(0, corners - 2)

    def _rewritten(self, primitive: Any, weights: Sequence[float]) -> dict[str, Any]:
        positions, mode = self._values(primitive["attributes"]["POSITION"], "VEC3"), primitive.get("mode", TRIANGLES)
        for target, weight in zip(primitive.get("targets", ()), weights, strict=False):
            if weight and "POSITION" in target:
                positions = positions + float(weight) * self._values(target["POSITION"], "VEC3")
        each = np.arange(self._triangle_count(primitive))
        if mode == STRIP:  # every second one is turned over, so that all face the same way
            corners = np.column_stack([each, each + 1 + each % 2, each + 2 - each % 2]).ravel()
        elif mode == FAN:
            corners = np.column_stack([each + 1, each + 2, 0 * each]).ravel()
        else:
            corners = np.arange(3 * len(each))
        if "indices" in primitive:
            corners = self._values(primitive["indices"], "SCALAR")[corners, 0]
        if corners.dtype.kind == "f" or corners.min() < 0 or corners.max() >= len(positions):
            raise NavError("one of its meshes names a vertex that it does not have")
        used, corners = np.unique(corners, return_inverse=True)
        if not np.isfinite(points := positions[used]).all():
            raise NavError("one of its meshes has a vertex that is not finite")
        attributes = {"POSITION": self._written(points, FLOAT, "VEC3")}
        for name, width in (("NORMAL", 3), ("TANGENT", 4)):  # or panda3d-gltf works them out, which is slow
            attributes[name] = self._written(np.ones((len(used), width), np.float32), FLOAT, f"VEC{width}")
        if "JOINTS_0" in primitive["attributes"]:  # it is then placed as a skin is; at rest, any joint will do
            attributes["JOINTS_0"] = self._written(np.zeros((len(used), 4)), UNSIGNED_BYTE, "VEC4")
            attributes["WEIGHTS_0"] = self._written(np.eye(4)[np.zeros(len(used), int)], FLOAT, "VEC4")
        indices = self._written(corners, UNSIGNED_INT, "SCALAR")
        return {"attributes": attributes, "indices": indices, "material": primitive["material"]}

    def _values(self, number: int, kind: str) -> NDArray[Any]:
        """Return an accessor's elements, one a row."""
        accessor = self._document["accessors"][number]
        if accessor["type"] != kind:
            raise NavError(f"its accessor {number} should be of the type {kind}, not {shown(accessor['type'])}")
        shape, component = (_whole(accessor["count"]), WIDTHS[kind]), accessor["componentType"]
        if shape[0] > 3 * MAX_STORED_TRIANGLES:
            raise NavError(f"its accessor {number} has more than the limit of {3 * MAX_STORED_TRIANGLES:,} elements")
        is_stored = "bufferView" in accessor
        values = self._viewed(accessor, component, shape) if is_stored else np.zeros(shape, COMPONENTS[component])
        if sparse := accessor.get("sparse"):
            count, values = _whole(sparse["count"]), values.copy()
            rows = self._viewed(sparse["indices"], sparse["indices"]["componentType"], (count, 1))[:, 0]
            values[rows] = self._viewed(sparse["values"], component, (count, shape[1]))
        if accessor.get("normalized") and component != FLOAT:
            values = np.maximum(values / np.iinfo(values.dtype).max, -1)
        return values

    def _viewed(self, user: Any, component: int, shape: tuple[int, int]) -> NDArray[Any]:
        """Return the elements in a buffer view."""
        view, kind = self._document["bufferViews"][user["bufferView"]], np.dtype(COMPONENTS[component])
        start, stride = _whole(view.get("byteOffset", 0)), _whole(view.get("byteStride", 0)) or shape[1] * kind.itemsize
        data = memoryview(self._read_buffer(view["buffer"]))[start : start + _whole(view["byteLength"])]
        offset = _whole(user.get("byteOffset", 0))
        if offset + (shape[0] - 1) * stride + shape[1] * kind.itemsize > len(data):
            raise NavError(f"its buffer view {user['bufferView']} is too short for the {shape[0]:,} elements in it")
        return np.ndarray(shape, kind, data, offset, (stride, kind.itemsize))

    def _written(self, values: NDArray[Any], component: int, kind: str) -> int:
        """Add an accessor with a view of its own, and return the number of both."""
        data, number = values.astype(COMPONENTS[component]).tobytes(), len(self._views)
        self._views.append({"buffer": 0, "byteOffset": len(self._data), "byteLength": len(data)})
        self._accessors.append({"bufferView": number, "componentType": component, "count": len(values), "type": kind})
        self._data += data
        return number


def _whole(value: Any) -> int:
    """Return a count, a length or an offset."""
    if not isinstance(value, int | float) or not 0 <= value < 2**53 or value % 1:
        raise NavError(f"it has {shown(value)} for a count, a length or an offset")
    return int(value)
