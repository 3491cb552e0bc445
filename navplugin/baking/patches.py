"""Bakes triangles into patches, a block of them at a time."""

import itertools
import math
from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from navplugin._kernels import (
    HALO_VOXELS,
    INSET_HEIGHTS,
    LANE_HEIGHTS,
    MAX_LAYERS,
    PATCH,
    VOXELS,
    BlockBaker,
    FloorTables,
    ShellFinder,
    tangent,
)
from navplugin.baking.advice import sized
from navplugin.baking.covers import without_covers
from navplugin.baking.mesh import TRIANGLE_BYTES, Mesh
from navplugin.errors import NavError, Xyz
from navplugin.layout.baked import MAX_PATCHES, MAX_QUANTA, Patch, PatchKey, Recipe, filed
from navplugin.layout.memory import check_memory
from navplugin.layout.outlines import Bounds
from navplugin.layout.store import MAX_OFFSET, MAX_SPAN
from navplugin.native.matrices import Floats, total

BLOCK_PATCHES = 2  # along a block: larger ones waste less on their halo, but fall out of the cache
MAX_BEVEL_VOXELS = 24  # the widest bevel, whatever the options; the halo grows with it
MAX_COVERED_CELLS = 400_000_000  # by all triangles together, which is a few minutes' work
HAIR = 1e-3  # of a height, step or slope: models are in single precision, and an exact fit must pass
WELD_CELLS = 1 / 256  # corners this near each other are one


class PatchRange(NamedTuple):
    """A rectangle of patches, with both ends included."""

    left: int
    bottom: int
    right: int
    top: int

    @classmethod
    def touched_by(cls, region: Bounds, recipe: Recipe) -> "PatchRange":
        """Return the patches that depend on the triangles in a region."""
        box = region.widened(halo_of(recipe))
        return cls(*patch_at(box[:2], recipe), *patch_at(box[2:], recipe))

    def bounds(self, recipe: Recipe) -> Bounds:
        """Return the ground that the patches cover."""
        edges = (self.left, self.bottom, self.right + 1, self.top + 1)
        return Bounds(*((each * PATCH - 0.5) * recipe.cell_size for each in edges))

    def holds(self, key: PatchKey) -> bool:
        """Say whether a patch is among them."""
        return self.left <= key[0] <= self.right and self.bottom <= key[1] <= self.top


def patch_at(p: Sequence[float], recipe: Recipe) -> PatchKey:
    """Return the patch that holds a point."""
    across, up = (math.floor((each / recipe.cell_size + 0.5) / PATCH) for each in p[:2])
    return across, up


def bevel_voxels(recipe: Recipe) -> int:
    """Return how wide the edge of a step can be, crossed aslant, and still be steeper than a slope."""
    run = math.sqrt(2) * recipe.max_step / max(tangent(math.radians(recipe.max_slope)), 1e-9)
    return min(MAX_BEVEL_VOXELS, math.ceil(run * VOXELS / recipe.cell_size) + 2)


def halo_voxels(recipe: Recipe) -> int:
    """Return how many voxels round a patch bear on it. A drop lands within an agent's height of its ledge."""
    leap = max(recipe.max_jump, recipe.agent_height if recipe.max_drop else 0)
    leap += (INSET_HEIGHTS + LANE_HEIGHTS) * recipe.agent_height if leap else 0
    return HALO_VOXELS + bevel_voxels(recipe) + math.ceil(leap * VOXELS / recipe.cell_size)


def halo_of(recipe: Recipe) -> float:
    """Return how far from a patch a triangle can bear on it."""
    return (halo_voxels(recipe) + 1) * recipe.cell_size / VOXELS


def bake_patches(
    mesh: Mesh, recipe: Recipe, only: PatchRange | None, known: Mapping[PatchKey, Patch], trodden: Sequence[Xyz]
) -> Generator[float, None, dict[PatchKey, Patch]]:
    """Yield the share that is done after each block, and return the patches that hold anything.

    Blocks with lids are baked twice: as if every lid were walked on, and again once it is known which are. That
    goes by the floor as a whole, with the patches that are `known` already, and by the points that must be `trodden`.
    """
    patches: dict[PatchKey, Patch] = {}
    if mesh.is_empty:
        return patches
    reached = _patches_reached(mesh, recipe, only)
    count = _count_blocks(mesh, recipe, reached, only)
    check_memory("its triangles", len(mesh.corners) * TRIANGLE_BYTES)
    yield 0.0
    facets, shells = _facets_and_shells(mesh, recipe)
    shell_table = np.vstack([shells, *(np.r_[each.min(0), each.max(0), 0] for each in mesh.hulls)]).tobytes()
    barriers, rules, overs = np.array(mesh.barriers).tobytes(), _rules(recipe), dict[PatchKey, list[int]]()

    def bake_block(block: PatchRange, chosen: NDArray[np.intp], walked: FloorTables | None) -> bool:
        baker = BlockBaker(*block, rules, bevel_voxels(recipe), halo_voxels(recipe))
        terrain = _terrain_facets(mesh, recipe, block, chosen[chosen >= len(facets)] - len(facets), len(shells))
        rows = np.vstack([facets[chosen[chosen < len(facets)]], *terrain]).tobytes()
        has_lids = baker.fill(rows, shell_table, barriers, walked)
        for key in itertools.product(range(block.left, block.right + 1), range(block.bottom, block.top + 1)):
            patches[key] = _cut(baker, key, recipe)
            if not any(patches[key]):
                del patches[key]
            elif has_lids:
                overs[key] = baker.heights_over_floor()
        return has_lids

    first_share, again = 1.0 if recipe.min_height == recipe.agent_height else 0.5, []
    for done, block in enumerate(_blocks(reached), 1):
        again += [block] if bake_block(*block, None) else []
        yield first_share * done / count
    if again:
        outside = {key: patch for key, patch in known.items() if only and not only.holds(key)}
        walked = filed(without_covers(outside | patches, overs, recipe, trodden), recipe)
        for done, block in enumerate(again, 1):
            bake_block(*block, walked)
            yield first_share + (1 - first_share) * done / len(again)
    return patches


def _rules(recipe: Recipe) -> bytes:
    """Return the kernels' Rules."""
    voxel, height, hair = recipe.cell_size / VOXELS, recipe.agent_height, recipe.agent_height * HAIR / 10
    rise = (tangent(math.radians(recipe.max_slope)) * (1 + HAIR) + HAIR) * voxel
    walking = [voxel, height * (1 - HAIR), recipe.max_step + hair, rise, recipe.quantum, recipe.min_height * (1 - HAIR)]
    return np.array([*walking, *(each and each + hair for each in (recipe.max_drop, recipe.max_jump))]).tobytes()


def _cut(baker: BlockBaker, key: PatchKey, recipe: Recipe) -> Patch:
    if (tables := baker.cut(*key)) is None:
        x, y = ((each + 0.5) * PATCH * recipe.cell_size for each in key)
        raise NavError(
            f"it has more than the limit of {MAX_LAYERS} floors above one another near ({x:.4g}, {y:.4g});"
            " check its scale against agent_height, or bake its storeys apart"
        )
    return Patch(*tables)


def _patches_reached(mesh: Mesh, recipe: Recipe, only: PatchRange | None) -> NDArray[np.int64]:
    """Return the first and last patch, each way, that each piece bears on."""
    (low, high), cell = mesh.bounds(), recipe.cell_size
    furthest = np.maximum(-low.min(0), high.max(0))
    if furthest[:2].max() > (MAX_OFFSET - 2 * PATCH) * cell or furthest[2] > (MAX_QUANTA - 1) * recipe.quantum:
        raise NavError(
            f"it reaches {furthest.max():.4g} from the origin, which is too far for cell_size {cell:g} and agent_height"
            f" {recipe.agent_height:g}; move it nearer, or scale it down"
        )
    boxes = np.hstack([low[:, :2] - halo_of(recipe), high[:, :2] + halo_of(recipe)])
    reached = np.floor((boxes / cell + 0.5) / PATCH).astype(np.int64)
    whole = only or np.floor((np.r_[low.min(0)[:2] - cell, high.max(0)[:2] + cell] / cell + 0.5) / PATCH).astype(int)
    return np.hstack([np.maximum(reached[:, :2], whole[:2]), np.minimum(reached[:, 2:], whole[2:])])


def _count_blocks(mesh: Mesh, recipe: Recipe, reached: NDArray[np.int64], only: PatchRange | None) -> int:
    """Return how many blocks there are to bake, or refuse a model that is too large."""
    is_within = (reached[:, :2] <= reached[:, 2:]).all(1)
    if not is_within.any():
        return 0
    blocks = reached[is_within] // BLOCK_PATCHES
    blocks -= np.tile(blocks[:, :2].min(0), 2)
    width, depth = blocks[:, 2:].max(0) + 2
    count = MAX_PATCHES
    if (max(width, depth) - 3) * BLOCK_PATCHES * PATCH <= MAX_SPAN:
        corners = np.zeros(width * depth, np.int64)  # summed both ways, they give the triangles over each block
        for x, y, sign in ((0, 1, 1), (2, 1, -1), (0, 3, -1), (2, 3, 1)):
            corners += sign * np.bincount((blocks[:, x] + x // 2) * depth + blocks[:, y] + y // 2, None, len(corners))
        count = int(np.count_nonzero(corners.reshape(width, depth).cumsum(0).cumsum(1)))
    covered = np.abs(mesh.normals()[is_within, 2]) / (recipe.cell_size * recipe.cell_size)
    if only:
        covered = np.minimum(covered, only.bounds(recipe).area() / (recipe.cell_size * recipe.cell_size))
    if count * BLOCK_PATCHES**2 > MAX_PATCHES or total(covered) > MAX_COVERED_CELLS:
        raise NavError(
            f"it measures {sized(mesh)}, which is too large at cell_size {recipe.cell_size:g}: the limits are"
            f" {MAX_PATCHES * PATCH**2:,} cells of ground, {MAX_SPAN:,} across and {MAX_COVERED_CELLS:,} under all"
            " triangles together. If it is in centimetres, scale it down; or use a larger cell_size; or set the tag"
            ' "nav" to "ignore" on its sky and far scenery'
        )
    return count


def _facets_and_shells(mesh: Mesh, recipe: Recipe) -> tuple[Floats, Floats]:
    """Return the kernels' Facets and their Shells, as rows."""
    count, tolerance = len(mesh.corners), WELD_CELLS * recipe.cell_size
    welds = np.empty((count, 3, 4), np.int32)
    welds[..., :3], welds[..., 3] = np.rint(mesh.corners / tolerance).astype(np.int64), mesh.nodes[:, None]
    numbers, shells = ShellFinder(mesh.corners.tobytes(), welds.tobytes(), tolerance).tables()
    shell, rows = np.frombuffer(numbers, np.int32), np.frombuffer(shells).reshape(-1, 7)
    return _facets(mesh.corners, recipe, shell, mesh.is_two_sided & (rows[shell, 6] == 0)), rows


def _facets(corners: Floats, recipe: Recipe, shells: ArrayLike, is_two_sided: ArrayLike) -> Floats:
    per_voxel, middle, rows = VOXELS / recipe.cell_size, VOXELS / 2, np.empty((len(corners), 11))
    rows[:, :9] = (corners * (per_voxel, per_voxel, 1) + (middle, middle, 0)).reshape(-1, 9)
    rows[:, 9], rows[:, 10] = shells, is_two_sided
    return rows


def _terrain_facets(
    mesh: Mesh, recipe: Recipe, block: PatchRange, numbers: NDArray[np.intp], first_shell: int
) -> Iterator[Floats]:
    """Yield the Facets that some of a mesh's heightfields have in a block. Each heightfield is a shell."""
    box = block.bounds(recipe).widened(halo_of(recipe))
    for number in numbers.tolist():
        yield _facets(mesh.heightfields[number].triangles(mesh.hulls[number], box), recipe, first_shell + number, True)


def _blocks(reached: NDArray[np.int64]) -> Iterator[tuple[PatchRange, NDArray[np.intp]]]:
    """Yield each block that triangles bear on, cropped to the patches that they do, with those triangles."""
    every = np.flatnonzero((reached[:, :2] <= reached[:, 2:]).all(1))
    for bottom, top, row in _bands(every, reached[every, 1], reached[every, 3]):
        for left, right, chosen in _bands(row, reached[row, 0], reached[row, 2]):
            yield PatchRange(left, bottom, right, top), chosen


def _bands(
    triangles: NDArray[np.intp], first: NDArray[np.int64], last: NDArray[np.int64]
) -> Iterator[tuple[int, int, NDArray[np.intp]]]:
    if len(triangles):
        least, most = int(first.min()), int(last.max())
        for start in range(least - least % BLOCK_PATCHES, most + 1, BLOCK_PATCHES):
            inside = triangles[(first < start + BLOCK_PATCHES) & (last >= start)]
            if len(inside):
                yield max(start, least), min(start + BLOCK_PATCHES - 1, most), inside
