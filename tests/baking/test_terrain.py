"""Terrain is baked from its heightfield, wherever the camera is."""

import gc
import random
from types import SimpleNamespace

import numpy as np
import pytest
from levels import block, joins, levels, node, surfaces
from panda3d.core import Filename, GeoMipTerrain, NodePath, PNMImage, ShaderTerrainMesh, Texture

from navplugin import NavError, bake
from navplugin.panda.levels import reading

SIDE = 64
RIDGE = 53  # the column of a wall that no coarse block has a vertex on


def picture(size: int, channels: int = 1, depth: int = 65535) -> PNMImage:
    """Return rough ground that rises to the north, with a ridge right across it."""
    image, chance = PNMImage(size, size, channels, depth), random.Random(1)
    for x, y in np.ndindex(size, size):
        height = 1 if x in (RIDGE, RIDGE + 1) else (size - y) / 300 + chance.uniform(0, 0.03)
        image.set_xel(x, y, height, *([height] * 2 if channels < 3 else (0.9, 0.1)))
    return image


def geomip(image: PNMImage | None = None, *, is_fine: bool = False, flattening: int = 0) -> GeoMipTerrain:
    terrain = GeoMipTerrain("land")
    terrain.set_heightfield(image or picture(SIDE + 1))
    terrain.set_block_size(16)
    terrain.set_near_far(4, 24)
    terrain.set_focal_point(0, 0)
    terrain.set_bruteforce(is_fine)
    terrain.set_auto_flatten(flattening)
    terrain.get_root().set_pos_hpr_scale(3, -2, 1, 0, 0, 0, 0.5, 0.5, 5)
    terrain.generate()
    return terrain


def crosses(root: NodePath) -> bool:
    return joins(bake(root), (25, 14), (33, 14))


@pytest.mark.parametrize("flattening", range(4))
@pytest.mark.parametrize("channels", [1, 3])
def test_a_geomip_terrain_bakes_as_the_mesh_of_its_finest_level_does(flattening: int, channels: int) -> None:
    finest = geomip(picture(SIDE + 1, channels), is_fine=True).get_root()
    for each in finest.get_children():
        each.set_name("mesh")  # so that it is read as any other
    terrain = geomip(picture(SIDE + 1, channels), flattening=flattening)
    assert surfaces(bake(terrain.get_root())) == pytest.approx(surfaces(bake(finest, cell_size=0.25)), abs=0.01)


@pytest.mark.parametrize(
    "keep", [lambda each: SimpleNamespace(land=each), lambda each: {0: ({1: each},)}, lambda each: lambda: each]
)
def test_a_geomip_terrain_is_found_wherever_the_game_keeps_it(keep) -> None:
    def make() -> tuple[NodePath, object]:
        terrain = geomip()
        return terrain.get_root(), keep(terrain)

    root, _kept = make()
    gc.collect()
    assert not crosses(root)


@pytest.mark.parametrize("flattening", range(4))
def test_a_mesh_whose_terrain_is_gone_is_baked_only_if_it_is_at_full_detail(flattening: int, tmp_path) -> None:
    for name in ("fine", "coarse"):
        root = geomip(is_fine=name == "fine", flattening=flattening).get_root()
        root.write_bam_file(Filename.from_os_specific(str(tmp_path / f"{name}.bam")))
    assert not crosses(tmp_path / "fine.bam")
    for source in (root, tmp_path / "coarse.bam"):
        with pytest.raises(NavError, match="GeoMipTerrain that is gone, and is not at full detail"):
            bake(source)


def test_a_terrain_whose_scale_flattening_has_lost_is_refused() -> None:
    plain = PNMImage(SIDE + 1, SIDE + 1, 1)
    plain.set_gray(RIDGE, 9, 1)
    terrain = geomip(plain, flattening=GeoMipTerrain.AFM_light)
    with pytest.raises(NavError, match="lost the scale of its GeoMipTerrain"):
        bake(terrain.get_root())


def test_what_stands_on_a_terrain_is_baked_with_it_and_again_in_a_region(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(reading, "MAX_TRIANGLES", 100)  # terrain does not count
    terrain, level = geomip(), NodePath("level")
    terrain.get_root().reparent_to(level)
    level.set_h(25)
    layout = bake(level, cell_size=0.25)
    node("hut", block(20, 20, 26, 26, 0, 1), terrain.get_root())
    x, y, _ = terrain.get_root().get_net_transform().get_mat().xform_point((23, 23, 0))
    bake(level, into=layout, region=[(x - 3, y - 3), (x + 3, y + 3)])
    assert levels(layout, x, y) == [6]
    assert np.array_equal(surfaces(layout), surfaces(bake(level, cell_size=0.25)))


@pytest.mark.parametrize(("channels", "depth"), [(1, 65535), (1, 255), (3, 255), (3, 65535), (4, 65535)])
def test_a_shader_terrain_has_the_heights_of_its_texture(channels: int, depth: int) -> None:
    image, texture, mesh, level = picture(SIDE, channels, depth), Texture(), ShaderTerrainMesh(), NodePath("level")
    texture.load(image)
    mesh.heightfield, mesh.chunk_size = texture, 8
    assert mesh.generate()
    level.attach_new_node(mesh).set_pos_hpr_scale(3, -2, 1, 0, 0, 0, SIDE / 2, SIDE / 2, 5)
    layout = bake(level)
    assert not joins(layout, (25, 14), (33, 14))
    assert joins(layout, (4, -1), (25, 29))
    for x, y in ((5, 9), (40, 60)):
        texels = [image.get_red(x - i, SIDE - 1 - y + j) for i, j in np.ndindex(2, 2)]
        assert levels(layout, 3 + x / 2, y / 2 - 2) == pytest.approx([1 + 5 * np.mean(texels)], abs=0.02)
