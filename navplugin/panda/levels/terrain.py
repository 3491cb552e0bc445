"""Reads Panda3D's two kinds of terrain from their heightfields, since what they draw depends on the camera."""

import functools
import gc
import sys
import traceback
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any, TypeGuard

import numpy as np
from numpy.typing import NDArray
from panda3d.core import (
    ConfigVariableBool,
    Geom,
    GeoMipTerrain,
    GeomNode,
    NodePath,
    PandaNode,
    PfmFile,
    PNMImage,
    SamplerState,
    Texture,
)

from navplugin.baking.heightfields import FALLING, Heightfield
from navplugin.errors import NavError
from navplugin.native.matrices import Floats, determinant, inverse, product, total
from navplugin.panda.levels.names import node_name
from navplugin.panda.levels.triangles import address, geom_triangles, stored_values

BLOCK_PATTERN = "gmm*x*"  # how a GeoMipTerrain names its blocks
CHANNEL_WEIGHTS = (1, 1 / 256, 1 / 65536)  # of red, green and blue in the height of a GeoMipTerrain that has colour
TRUE_FORMATS = {2: Texture.F_luminance_alpha, 3: Texture.F_rgb16, 4: Texture.F_rgba16}  # by the number of channels
ROUNDING = 1e-3  # of a pixel's width, or of the full height
COARSER = 1.5  # a block's triangle that is not of the finest level has at least twice the area of one that is
PLANAR = 1e-12  # the share of the heights' variance that rounding alone leaves, once a slope is taken out


class GeoMip:
    """What a GeoMipTerrain draws at its finest."""

    def __init__(self, terrain: GeoMipTerrain, geoms: Sequence[Geom]) -> None:
        self._heights, self._geoms = _geomip_heights(terrain.heightfield()), geoms  # which keeps their addresses in use
        is_first_half = np.arange(terrain.get_block_size()) < terrain.get_block_size() // 2
        self._rising = (is_first_half[:, None] == is_first_half).astype(np.int8)  # diagonals point at a block's centre

    def block(self, geom: Geom, matrix: Floats) -> Heightfield | None:
        """Return what a block stands for, in the root's space; or None if it is drawn from some other heightfield."""
        if np.array_equal(matrix, np.eye(4)):
            return self._flattened.get(address(geom))
        drawn = product(_corners(geom, "vertex"), matrix[:3, :3]) + matrix[3, :3]
        spots = np.rint(drawn[:, :2]).astype(int)
        if not len(spots) or spots.min() < 0 or (spots.max(0) >= self._heights.shape).any():
            return None
        return self._under(spots, np.eye(4)) if np.abs(self._points(spots)[:, :3] - drawn).max() < ROUNDING else None

    @functools.cached_property
    def _flattened(self) -> dict[int, Heightfield]:
        """The blocks, where flattening has moved transforms into their vertices. Texture coordinates tell which."""
        drawn = np.vstack([_corners(geom, "vertex") for geom in self._geoms])
        pieces = [_corners(geom, "texcoord")[:, :2] for geom in self._geoms]
        low, extent = np.vstack(pieces).min(0), np.ptp(np.vstack(pieces), axis=0)
        if not extent.all():
            return {}
        spots = [np.rint((each - low) / extent * (np.array(self._heights.shape) - 1)).astype(int) for each in pieces]
        points, tolerance = self._points(np.vstack(spots)), ROUNDING * np.ptp(drawn, axis=0).max() / len(self._heights)
        matrix = np.eye(4)
        if np.abs(points[:, :3] - drawn).max() > tolerance:
            fitted = _fitted(points[:, :3], drawn)
            is_finest = len(drawn) == 6 * np.prod(np.array(self._heights.shape) - 1)
            if fitted is None and not is_finest and np.ptp(self._heights):
                raise NavError("flattening has lost the scale of its GeoMipTerrain; scale that after `generate`")
            tolerance += 1e-6 * np.abs(drawn).max()
            if fitted is None or np.abs(product(points, fitted) - drawn).max() > tolerance:
                return {}
            matrix[:, :3] = fitted
        return {address(geom): self._under(each, matrix) for geom, each in zip(self._geoms, spots, strict=True)}

    def _points(self, spots: NDArray[np.int_]) -> Floats:
        return np.column_stack([spots, self._heights[spots[:, 0], spots[:, 1]], np.ones(len(spots))])

    def _under(self, spots: NDArray[np.int_], matrix: Floats) -> Heightfield:
        (left, bottom), (right, top), shift = spots.min(0), spots.max(0), np.eye(4)
        shift[3, :2] = left, bottom
        return Heightfield(self._heights[left : right + 1, bottom : top + 1], product(shift, matrix), self._rising)


def geomip_blocks(scene: NodePath) -> dict[int, GeoMip]:
    """Return the terrain of each Geom in a scene that has one, by its address."""
    nodes = [path.node() for path in (scene, *scene.find_all_matches(f"**/{BLOCK_PATTERN}"))]
    wanted = {address(geom) for node in filter(_is_block, nodes) for geom in node.get_geoms()}
    found: dict[int, GeoMip] = {}
    for terrain in _live_terrains() if wanted else ():
        blocks = [each for each in terrain.get_root().node().get_children() if _is_block(each)]
        geoms = [geom for block in blocks for geom in block.get_geoms()]
        if wanted & {address(geom) for geom in geoms}:
            found |= dict.fromkeys((address(geom) for geom in geoms), GeoMip(terrain, geoms))
    return found


def check_full_detail(node: GeomNode, geom: Geom) -> None:
    """Refuse a block whose GeoMipTerrain is gone, if it shows that it is coarser than its heightfield was."""
    if not _is_block(node) or not geom.get_vertex_data().has_column("texcoord"):
        return
    is_flattened = node.get_transform().is_identity()  # it then has no unit, and can only be held against itself
    corners = _corners(geom, "texcoord" if is_flattened else "vertex").reshape(-1, 3, 3)
    u, v = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    areas = np.abs(u[:, 0] * v[:, 1] - u[:, 1] * v[:, 0])
    if len(areas) and areas.max() > COARSER * (areas.min() if is_flattened else 1):
        raise NavError(
            f"node {node_name(node)!r} is a block of a GeoMipTerrain that is gone, and is not at full detail; keep the"
            " GeoMipTerrain until the bake, or call set_bruteforce(True) on it before `generate`"
        )


def shader_terrain(texture: Texture) -> Heightfield:
    """Return what a ShaderTerrainMesh draws at its finest: a unit square with a vertex at each texel's corners."""
    table, size = PfmFile(), texture.get_x_size()
    channels = texture.get_ram_image_size() // max(1, size * size * texture.get_component_width())
    if channels in TRUE_FORMATS and channels != texture.get_num_components():  # `generate` calls any 16-bit one red
        texture.set_format(TRUE_FORMATS[channels])
    if not (texture.might_have_ram_image() and texture.store(table)):
        raise NavError("its heightfield is only on the graphics card; call set_keep_ram_image(True) on that")
    texels = np.pad(_channels(table)[..., 0], 1, "edge")
    if texture.get_magfilter() == SamplerState.FT_nearest:
        heights = texels[1:, 1:]
    else:
        heights = (texels[1:, 1:] + texels[1:, :-1] + texels[:-1, 1:] + texels[:-1, :-1]) / np.float32(4)
    is_hexagonal = ConfigVariableBool("stm-use-hexagonal-layout", False).get_value()
    return Heightfield(
        heights, np.diag([1 / size, 1 / size, 1, 1]), np.eye(2, dtype=np.int8) if is_hexagonal else FALLING
    )


def _fitted(points: Floats, drawn: Floats) -> Floats | None:
    """Return the transform, 4 x 3, that takes points nearest to others; or None if they lie in a plane."""
    middle = points[0] + total(points - points[0]) / len(points)  # exact, along an axis where they are all alike
    spokes = points - middle
    spread = np.array([total(each[:, None] * spokes) for each in spokes.T])
    if determinant(spread) <= PLANAR * spread[0, 0] * spread[1, 1] * spread[2, 2]:
        return None
    drawn_middle = total(drawn) / len(drawn)
    axes = product(inverse(spread), [total(each[:, None] * (drawn - drawn_middle)) for each in spokes.T])
    return np.vstack([axes, drawn_middle - product(middle, axes)])


def _is_block(node: PandaNode) -> TypeGuard[GeomNode]:
    return isinstance(node, GeomNode) and fnmatchcase(node_name(node), BLOCK_PATTERN)


def _geomip_heights(picture: PNMImage) -> NDArray[Any]:
    table = PfmFile()
    table.load(picture)
    weights = CHANNEL_WEIGHTS[: 1 if picture.is_grayscale() else 3]
    return product(_channels(table)[..., : len(weights)], np.array(weights, np.float32))


def _channels(table: PfmFile) -> NDArray[np.float32]:
    """Return a picture's values by x, y and channel, with y going up."""
    shape = table.get_y_size(), table.get_x_size(), table.get_num_channels()
    return np.array(table, np.float32).reshape(shape)[::-1].transpose(1, 0, 2)


def _live_terrains() -> list[GeoMipTerrain]:
    """Return the game's GeoMipTerrains. No node leads back to one, so they are looked for among Python's objects.

    The collector lists neither them, nor running functions' variables, nor the dicts and tuples that hold only such.
    """
    frames = (frame for top in sys._current_frames().values() for frame, _ in traceback.walk_stack(top))
    tracked = gc.get_objects()
    held: list[Any] = [each for frame in frames if frame.f_globals is not globals() for each in frame.f_locals.values()]
    held += tracked + gc.get_referents(*tracked)
    found: dict[int, GeoMipTerrain] = {}
    while held:
        kinds = {kind for kind in set(map(type, held)) if issubclass(kind, GeoMipTerrain)}
        found |= {id(each): each for each in held if type(each) in kinds}
        held = gc.get_referents(*{id(e): e for e in held if type(e) in (dict, tuple) and not gc.is_tracked(e)}.values())
    return list(found.values())


def _corners(geom: Geom, column: str) -> Floats:
    """Return a column's values at the corners of a block's triangles, N x 3. Its other rows hold anything."""
    return geom_triangles(geom, stored_values(geom.get_vertex_data(), column)).reshape(-1, 3)
