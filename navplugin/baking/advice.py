"""Says what is likely to be wrong with a model that bakes to no floor, or to a strange one."""

import math

import numpy as np

from navplugin.baking.mesh import Mesh
from navplugin.layout.baked import Recipe

LEVEL_COS = math.cos(math.radians(30))  # a triangle this near to level shows which way is up
SIDEWAYS_RATIO = 1.5  # a level on its side is this much taller than deep, and has this much more "floor" sideways
SMALL_HEIGHTS = 1.0  # a model that is smaller every way than this many agents is no level
TALL_HEIGHTS = 100.0  # one that is larger every way than this many is likely to be in centimetres


def sized(mesh: Mesh) -> str:
    """Return a model's size, as messages give it."""
    return " x ".join(f"{each:.4g}" for each in mesh.size())


def other_axis(recipe: Recipe, is_in_scene: bool) -> str:
    """Return how to bake a model the other way up. One that a game draws must be turned, or agents walk through it."""
    if recipe.up != "z":
        return 'up="z"'
    return 'up="y" if your whole scene is y-up; if not, stand the node up with set_p(90)' if is_in_scene else 'up="y"'


def doubt(mesh: Mesh, recipe: Recipe, is_in_scene: bool) -> str | None:
    """Return a sign that the scale or the up axis is wrong, with its cure, if there is one."""
    size, normals = mesh.size(), mesh.normals()
    if size.max() < SMALL_HEIGHTS * recipe.agent_height:
        return (
            f"it measures only {sized(mesh)}, and agent_height is {recipe.agent_height:g}; scale the model up, or give"
            " cell_size, agent_height and max_step in its units"
        )
    if size.min() > TALL_HEIGHTS * recipe.agent_height:
        return (
            f"it measures {sized(mesh)}, and agent_height is only {recipe.agent_height:g}; if it is in centimetres,"
            " scale it down, or give cell_size, agent_height and max_step in its units"
        )
    areas = np.linalg.norm(normals, axis=1)
    sideways = normals[:, 1] if recipe.up == "z" else -normals[:, 1]  # where the other choice would have up
    level, upright = (areas[each > LEVEL_COS * areas].sum() for each in (normals[:, 2], sideways))
    if upright > SIDEWAYS_RATIO * level and size[2] > SIDEWAYS_RATIO * size[1]:
        return f"it measures {sized(mesh)} and seems to lie on its side; try {other_axis(recipe, is_in_scene)}"
    return None


def why_no_floor(mesh: Mesh, recipe: Recipe, is_in_scene: bool) -> str:
    """Return the likeliest reason why a model has no floor, with its cure."""
    if reason := doubt(mesh, recipe, is_in_scene):
        return reason
    normals = mesh.normals()
    flat = np.abs(normals[:, 2]) >= math.cos(math.radians(recipe.max_slope)) * np.linalg.norm(normals, axis=1)
    if not flat.any():
        cure = other_axis(recipe, is_in_scene)
        return f"all of it is steeper than max_slope ({recipe.max_slope:g}); raise that, or try {cure}"
    if not (normals[flat, 2] > 0).any():
        return "its level faces all point down; flip their normals, or make them two-sided"
    return (
        f"it measures {sized(mesh)}, and has no level ground that is a cell wide with agent_height clear above it; use"
        f" a cell_size under {recipe.cell_size:g} or an agent_height under {recipe.agent_height:g}, or scale it up"
    )
