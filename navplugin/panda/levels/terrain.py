"""Reads Panda3D's two kinds of terrain from their heightfields, since what they draw depends on the camera."""

import gc
import sys
import traceback
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from panda3d.core import ConfigVariableBool, GeoMipTerrain, GeomNode, NodePath, PfmFile, PNMImage, SamplerState, Texture

from navplugin.baking.heightfields import FALLING, Heightfield
from navplugin.baking.mesh import Floats
from navplugin.errors import NavError
from navplugin.panda.levels.names import node_name

BLOCK_PATTERN = "gmm*x*"  # how a GeoMipTerrain names its blocks
CHANNEL_WEIGHTS = (1, 1 / 256, 1 / 65536)  # of red, green and blue in the height of a GeoMipTerrain that has colour
TRUE_FORMATS = {2: Texture.F_luminance_alpha, 3: Texture.F_rgb16, 4: Texture.F_rgba16}  # by the number of channels
ROUNDING = 1e-3  # of a pixel's width, or of the full height


class GeoMip(NamedTuple):
    """What a GeoMipTerrain draws at its finest."""

    heights: NDArray[np.float32]  # by x and y
    block_size: int

    def block(self, drawn: Floats) -> Heightfield | None:
        """Return the part under a block's vertices, unless they are off it: flattening may have moved them."""
        spots = np.rint(drawn[:, :2]).astype(int)
        if not len(spots) or spots.min() < 0 or (spots.max(0) >= self.heights.shape).any():
            return None
        if np.abs(np.column_stack([spots, self.heights[spots[:, 0], spots[:, 1]]]) - drawn).max() > ROUNDING:
            return None
        (left, bottom), (right, top), matrix = spots.min(0), spots.max(0), np.eye(4)
        matrix[3, :2] = left, bottom
        is_first_half = np.arange(self.block_size) < self.block_size // 2  # its diagonals point at its centre
        rising = (is_first_half[:, None] == is_first_half).astype(np.int8)
        return Heightfield(self.heights[left : right + 1, bottom : top + 1], matrix, rising)


def geomip_blocks(scene: NodePath) -> dict[int, tuple[object, GeoMip]]:
    """Return the terrain of each Geom in a scene that has one, by address, along with the Geom to keep that in use."""
    nodes = [path.node() for path in (scene, *scene.find_all_matches(f"**/{BLOCK_PATTERN}"))]
    meshes = [node for node in nodes if isinstance(node, GeomNode) and fnmatchcase(node_name(node), BLOCK_PATTERN)]
    wanted = {geom.this for node in meshes for geom in node.get_geoms()}
    found: dict[int, tuple[object, GeoMip]] = {}
    for terrain in _live_terrains() if wanted else ():
        blocks = [each for each in terrain.get_root().node().get_children() if isinstance(each, GeomNode)]
        if geoms := [geom for block in blocks for geom in block.get_geoms() if geom.this in wanted]:
            own = GeoMip(_geomip_heights(terrain.heightfield()), terrain.get_block_size())
            found |= {geom.this: (geom, own) for geom in geoms}
    return found


def shader_terrain(texture: Texture) -> Heightfield:
    """Return what a ShaderTerrainMesh draws at its finest: a unit square, with a vertex at each corner of each texel."""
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
        heights = (texels[1:, 1:] + texels[1:, :-1] + texels[:-1, 1:] + texels[:-1, :-1]) / 4
    is_hexagonal = ConfigVariableBool("stm-use-hexagonal-layout", False).get_value()
    return Heightfield(heights, np.diag([1 / size, 1 / size, 1, 1]), np.eye(2, dtype=np.int8) if is_hexagonal else FALLING)


def _geomip_heights(picture: PNMImage) -> NDArray[np.float32]:
    table = PfmFile()
    table.load(picture)
    weights = CHANNEL_WEIGHTS[: 1 if picture.is_grayscale() else 3]
    return _channels(table)[..., : len(weights)] @ np.array(weights, np.float32)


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
