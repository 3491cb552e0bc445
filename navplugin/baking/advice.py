"""Says what is likely to be wrong with a model that bakes to no floor, or to a strange one."""

import math
from typing import NamedTuple

import numpy as np

from navplugin._kernels import cosine
from navplugin.baking.mesh import UPRIGHT_SINE, Mesh
from navplugin.layout.baked import Recipe
from navplugin.native.matrices import lengths, total

LEVEL_COS = cosine(math.radians(30))  # a triangle this near to level shows which way is up
GROUND_SHARE = 1 / 3  # of a model's height: its ground is the floor that lies no higher
SIDEWAYS_RATIO = 1.5  # a level on its side is this much taller than deep, and has this much more ground sideways
SMALL_HEIGHTS = 1.0  # a model that is smaller every way than this many agents is no level
TALL_HEIGHTS = 100.0  # one that is larger every way than this many is likely to be in centimetres,
WALL_SHARE = 0.05  # if this much of it is upright, as mountains are not


class Given(NamedTuple):
    """What the game has said of a model."""

    has_scale: bool
    has_up: bool
    is_in_scene: bool  # it is a node, and not a file


class Doubt(NamedTuple):
    """A sign that the scale or the up axis is wrong."""

    reason: str  # with its cure
    is_grave: bool  # it can have no floor, or nothing says that it is meant to be so


def sized(mesh: Mesh) -> str:
    """Return a model's size, as messages give it."""
    return " x ".join(f"{each:.4g}" for each in mesh.size())


def other_axis(recipe: Recipe, given: Given) -> str:
    """Return how to bake a model the other way up. One that a game draws must be turned, or agents walk through it."""
    if recipe.up != "z":
        return 'up="z"'
    turn = " if your whole scene is y-up; if not, stand the node up with set_p(90)" if given.is_in_scene else ""
    return f'up="y"{turn}'


def doubt(mesh: Mesh, recipe: Recipe, given: Given) -> Doubt | None:
    """Return a sign that the scale or the up axis is wrong, if there is one."""
    size, normals = mesh.size(), mesh.normals()
    areas = lengths(normals)
    if size.max() < SMALL_HEIGHTS * recipe.agent_height:
        return Doubt(
            f"it measures only {sized(mesh)}, and agent_height is {recipe.agent_height:g}; scale the model up, or give"
            " cell_size, agent_height and max_step in its units",
            size[:2].max() < recipe.cell_size,
        )
    is_walled = total(areas[np.abs(normals[:, 2]) < UPRIGHT_SINE * areas]) > WALL_SHARE * total(areas)
    if size.min() > TALL_HEIGHTS * recipe.agent_height and is_walled and not mesh.heightfields:
        return Doubt(
            f"it measures {sized(mesh)}, and agent_height is only {recipe.agent_height:g}; if it is in centimetres,"
            " scale it down, or give cell_size, agent_height and max_step in its units. If that is its sky, set the tag"
            ' "nav" to "ignore" on it'
            + ("" if given.has_scale else ". If it is right, give agent_height all the same"),
            not given.has_scale,
        )
    low, high = mesh.bounds()

    def ground(axis: int, sign: int) -> float:
        """Return the area of the ground, were that way up."""
        rise = low[:, axis] - low[:, axis].min() if sign > 0 else high[:, axis].max() - high[:, axis]
        return float(total(areas[(sign * normals[:, axis] > LEVEL_COS * areas) & (rise <= GROUND_SHARE * size[axis])]))

    sideways = ground(1, 1 if recipe.up == "z" else -1)  # where the other choice would have up
    reason = f"it measures {sized(mesh)} and seems to lie on its side; try {other_axis(recipe, given)}"
    if not given.has_up and recipe.up == "z":
        return Doubt(f'{reason}. If it is right, give up="z"', True) if sideways > ground(2, 1) else None
    rival = max(ground(2, 1), ground(0, 1), ground(0, -1))  # a tower has as much wall either way
    is_on_side = sideways > SIDEWAYS_RATIO * rival and size[2] > SIDEWAYS_RATIO * size[1]
    return Doubt(reason, not normals[:, 2].any()) if is_on_side else None


def why_no_floor(mesh: Mesh, recipe: Recipe, given: Given) -> str:
    """Return the likeliest reason why a model has no floor, with its cure."""
    if found := doubt(mesh, recipe, given):
        return found.reason
    normals = mesh.normals()
    flat = np.abs(normals[:, 2]) >= cosine(math.radians(recipe.max_slope)) * lengths(normals)
    if not flat.any():
        cure = other_axis(recipe, given)
        return f"all of it is steeper than max_slope ({recipe.max_slope:g}); raise that, or try {cure}"
    if not (normals[flat, 2] > 0).any():
        return "its level faces all point down; flip their normals, or make them two-sided"
    if mesh.barriers:
        return 'it may lie behind a collision plane or outside an inverted sphere; try geometry="visible"'
    return (
        f"it measures {sized(mesh)}, and has no level ground that is a cell wide with agent_height clear above it; use"
        f" a cell_size under {recipe.cell_size:g} or an agent_height under {recipe.agent_height:g}, or scale it up"
    )
