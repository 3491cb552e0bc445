"""Marks go by the same rules as meshes, whatever the game has done to its scene graph."""

import pytest
from levels import block, ground, model, node
from panda3d.core import FadeLODNode, LODNode, NodePath, SequenceNode, SwitchNode

from navplugin import NavError, bake

FLATTENINGS = [NodePath.flatten_light, NodePath.flatten_medium, NodePath.flatten_strong]


def second_of_three(kind: type) -> NodePath:
    chooser = kind("chooser")
    for _ in range(3):
        NodePath(chooser).attach_new_node("choice")
    if isinstance(chooser, LODNode):
        for far, near in ((50, 10), (10, 0), (90, 50)):
            chooser.add_switch(far, near)
    elif isinstance(chooser, SwitchNode):
        chooser.set_visible_child(1)
    else:
        chooser.pose(1)
    return NodePath(chooser)


@pytest.mark.parametrize("kind", [LODNode, FadeLODNode, SwitchNode, SequenceNode])
def test_only_the_child_that_counts_gives_marks_and_the_ends_of_links(kind: type) -> None:
    level, chooser = model(ground(0, 0, 12, 6)), second_of_three(kind)
    chooser.reparent_to(level)
    node("vent", block(-0.1, -0.1, 0.1, 0.1), level, nav="link", nav_to="exit").set_pos(1, 1, 0)
    for x, choice in enumerate(chooser.get_children(), 4):
        node("gate", block(x, 0, x + 0.5, 6), choice, nav="door")
        choice.attach_new_node("exit").set_pos(x, 5, 0)
    layout = bake(level)
    assert sorted(layout) == ["gate", "level", "vent"]
    assert (layout["gate"].start[0], layout["vent"].end[0]) == (5.25, 5)


def test_a_stashed_mark_is_left_out_and_a_hidden_one_is_not() -> None:
    level = model(ground(0, 0, 12, 6))
    node("stashed", block(1, 1, 2, 2), level, nav="obstacle").stash()
    node("below", block(1, 1, 2, 2), shelf := level.attach_new_node("shelf"), nav="obstacle")
    shelf.stash()
    node("hidden", block(3, 1, 4, 2), level, nav="obstacle").hide()
    assert list(bake(level)) == ["level", "hidden"]


@pytest.mark.parametrize("flatten", FLATTENINGS)
def test_marks_with_meshes_stay_where_they_were_when_flattened(flatten) -> None:
    level = model(ground(0, 0, 12, 6))
    for x in (3, 9):
        node("gate", block(-0.25, 0, 0.25, 2), level, nav="door").set_pos(x, x / 3, 0)
        node("crate", block(0, 0, 1, 1), level, nav="obstacle").set_pos(x + 1, 0, 0)
    node("vent", block(-0.25, -0.25, 0.25, 0.25, 0, 1), level, nav="link", nav_to="exit").set_pos(1, 5, 0)
    node("exit", block(-0.25, -0.25, 0.25, 0.25, 0, 1), level, nav="ignore").set_pos(11, 5, 0)
    before = bake(level)
    flatten(level)
    after = bake(level)
    assert sorted(after) == sorted(before)
    assert {(after[name].start, after[name].end) for name in ("gate", "gate.2", "vent")} == {
        (before[name].start, before[name].end) for name in ("gate", "gate.2", "vent")
    }
    assert {after[name].outline for name in ("crate", "crate.2")} == {
        before[name].outline for name in ("crate", "crate.2")
    }


@pytest.mark.parametrize("kind", ["area", "seed", "link"])
def test_an_empty_whose_place_flattening_has_lost_is_refused(kind: str) -> None:
    level = model(ground(0, 0, 12, 6))
    level.attach_new_node("exit").set_pos(9, 3, 0)
    empty = level.attach_new_node("spot")
    empty.set_pos(3, 3, 0)
    empty.set_tag("nav", kind)
    if kind == "link":
        empty.set_tag("nav_to", "exit")
    assert "level" in bake(level)
    level.flatten_light()
    with pytest.raises(NavError, match=r"'spot' has neither a mesh nor a place.*bake before you flatten"):
        bake(level)
