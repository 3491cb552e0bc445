"""The drops and jumps that a bake finds, and the rooms that marks name."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levels import block, ground, model, node, rectangle

from navplugin import EventKind, Layout, Link, NavError, World, bake


def links(layout, kind=None):
    return [each for name in layout if isinstance(each := layout[name], Link) and kind in (None, each.kind)]


def terrace(height=1.5, *more):
    return model(ground(6, 0, 14, 12), block(0, 0, 6, 12, -1, height), *more)


def chasm(width=1.2, *more):
    return model(block(0, 0, 6, 12, -1, 0), block(6 + width, 0, 14, 12, -1, 0), *more)


def walk(world, order):
    while not order.outcome:
        world.step(0.1)
    return order.outcome.value


def test_an_agent_drops_and_jumps_and_the_game_hears_which():
    world, kinds = World(bake(terrace(1.5, ground(15, 0, 22, 12)), max_drop=2, max_jump=1.5)), []
    world.on(EventKind.LINK_ENTERED, lambda event: kinds.append(event.other.kind))
    agent = world.add_agent((2, 5, 1.5))
    assert [walk(world, agent.go_to(goal, patience=0)) for goal in [(20, 5, 0), (10, 5, 0), (2, 5, 1.5)]] == [
        "arrived",
        "arrived",
        "unreachable",
    ]
    assert kinds == ["drop", "jump", "jump"]


@settings(max_examples=12)
@given(st.floats(0, 360), st.floats(0.6, 3), st.floats(0.6, 3))
def test_a_leap_is_found_just_if_it_is_within_its_limit(turn, size, limit):
    for kind, level in (("drop", terrace(size)), ("jump", chasm(size))):
        level.set_h(turn)
        count = len(links(bake(level, **{f"max_{kind}": limit}), kind))
        assert 3 <= count <= 6 if size < limit - 0.05 else count == 0 or size < limit + 0.25


@pytest.mark.parametrize(
    "level",
    [
        terrace(1.5, block(5.9, 0, 6, 12, 1.5, 2.5)),  # a railing
        terrace(1.5, block(6.2, -1, 6.4, 13, 2.6, 2.8)),  # a pipe at the height of the chest
        terrace(1.5, *(block(5.9, y, 6, y + 0.1, 1.5, 4) for y in np.arange(0, 12, 0.5))),  # bars
        chasm(1.2, block(6.5, -1, 6.6, 13, -3, 3)),  # a pane in the gap
        chasm(1.2, block(6.3, -1, 6.9, 13, 2.1, 6)),  # room to walk, but not for the arc
    ],
)
def test_nothing_leaps_through_what_is_in_the_way(level):
    assert not links(bake(level, max_drop=2, max_jump=1.5))


def through_a_slot(kind, width, middle=6):
    """A pane stands just off the ledge, so that there is room for any agent at both ends."""
    pane = block(6.3, -1, 6.4, middle - width / 2, -3, 5), block(6.3, middle + width / 2, 6.4, 13, -3, 5)
    return terrace(1.5, *pane) if kind == "drop" else chasm(1.2, *pane)


@pytest.mark.parametrize("kind", ["drop", "jump"])
@pytest.mark.parametrize(("width", "middle", "turn"), [(1.1, 6, 0), (1.1, 4.4, 30), (1.3, 7.6, 45), (2.2, 4.63, 200)])
def test_a_leap_is_only_for_those_who_fit_through_its_opening(kind, width, middle, turn, tmp_path):
    level = through_a_slot(kind, width, middle)
    level.set_h(turn)
    bake(level, max_drop=2, max_jump=1.5).save(tmp_path / "level.toml")
    world = World(Layout.load(tmp_path / "level.toml"))
    start, goal = (level.get_mat().xform_point(each) for each in [(3, 6, 1.5 * (kind == "drop")), (11, 6, 0)])
    assert world.find_path(start, goal, radius=(width - 0.3) / 2)
    assert not world.find_path(start, goal, radius=(width + 0.02) / 2)


@pytest.mark.parametrize("delay", [0, 3])
@pytest.mark.parametrize(("size", "value"), [("radius", 0.6), ("height", 3)])
def test_an_agent_that_outgrows_a_leap_on_its_way_there_does_not_take_it(size, value, delay):
    level = through_a_slot("jump", 1.1) if size == "radius" else under_a_beam("jump", 2.6)
    world = World(bake(level, max_jump=2))
    agent = world.add_agent((1, 6))
    order = agent.go_to((11, 6))
    world.step(0.2)
    assert agent.route.links
    world.search_delay = delay
    setattr(agent, size, value)
    assert (walk(world, order), agent.position[0] < 6) == ("unreachable", True)


def under_a_beam(kind, clear):
    """The beam is over the drop or the gap alone, so that there is room for any agent at both ends."""
    z = clear + 1.5 * (kind == "drop")
    return (terrace if kind == "drop" else chasm)(1.5, block(6.25, -1, 6.35, 13, z, z + 9))


@pytest.mark.parametrize(("kind", "fits"), [("drop", 2.6), ("jump", 2.3)])
@pytest.mark.parametrize("turn", [0, 30])
def test_a_leap_is_only_for_those_who_fit_under_what_is_over_it(kind, fits, turn, tmp_path):
    level = under_a_beam(kind, 2.6)
    level.set_h(turn)
    bake(level, max_drop=2, max_jump=2).save(tmp_path / "level.toml")
    world = World(Layout.load(tmp_path / "level.toml"))
    start, goal = (level.get_mat().xform_point(each) for each in [(3, 6, 1.5 * (kind == "drop")), (11, 6, 0)])
    assert world.find_path(start, goal, height=fits)
    assert not world.find_path(start, goal, height=2.65)


@pytest.mark.parametrize("turn", [0, 30, 45])
def test_a_leap_under_the_open_sky_is_for_any_height(turn):
    level = through_a_slot("jump", 1.3)
    level.set_h(turn)
    assert {each.max_height for each in links(bake(level, max_jump=1.5))} == {None}


def test_seeds_reach_down_a_drop_but_not_up_one():
    assert links(bake(terrace(), max_drop=2, seeds=[(2, 5, 1.5)]))
    below = bake(terrace(), max_drop=2, seeds=[(10, 5, 0)])
    assert (links(below), below.bounds[1][2]) == ([], 0)


def test_a_regional_bake_changes_only_the_leaps_there(tmp_path):
    level = model(ground(6, 0, 14, 60), block(0, 0, 6, 60, -1, 1.5))
    bake(level, max_drop=2).save(tmp_path / "level.toml")
    layout = Layout.load(tmp_path / "level.toml")
    far = [each for each in links(layout) if each.start[1] > 20]
    far[0].disable()
    node("railing", block(5.9, 0, 6, 10, 1.5, 2.5), level)
    bake(level, into=layout, region=rectangle(5, 0, 7, 10))
    assert min(each.start[1] for each in links(layout)) > 10
    assert set(far) <= set(links(layout))
    assert not far[0].is_enabled


def test_leaps_go_with_a_module():
    layout = Layout()
    layout.dock("wing", bake(terrace(), max_drop=2), at=(50, 0, 0))
    layout.move("wing", (-50, 0, 3), turn=90, about=(50, 0))
    assert [each.kind for each in World(layout).find_path((-5, 2, 4.5), (-5, 12, 3)).links] == ["drop"]


@pytest.mark.parametrize("options", [{"max_drop": -1}, {"max_jump": math.nan}, {"max_jump": 1000}, {"max_drop": "far"}])
def test_a_bad_limit_is_refused(options):
    with pytest.raises(NavError, match=next(iter(options))):
        bake(terrace(), **options)


def marked_ship():
    level = model(ground(0, 0, 20, 10), ground(20, 0, 26, 10, 0, 3), ground(26, 0, 30, 10, 3))
    node("galley", block(10, 0, 16, 10, -0.1, 2.5), level, nav="room")
    node("stairs", block(20, 0, 30, 10, 0, 6), level, nav="room")
    corner = [ground(0, 0, 3, 3), ground(3, 0, 8, 3), ground(0, 3, 3, 10)]
    node("hall", np.concatenate(corner), level, nav="room")
    return level


def test_a_marked_room_is_a_place_with_events_and_no_walls():
    world, heard = World(bake(marked_ship())), []
    for kind in (EventKind.ROOM_ENTERED, EventKind.ROOM_LEFT):
        world.on(kind, lambda event: heard.append(f"{event.kind.name[5:].lower()} {event.other.name}"))
    agent = world.add_agent((1, 8))
    assert (walk(world, agent.go_to("galley")), agent.room.name) == ("arrived", "galley")
    assert (walk(world, agent.go_to("stairs")), agent.position[2] > 2) == ("arrived", True)
    assert heard == ["left hall", "entered galley", "left galley", "entered stairs"]


def test_a_marked_room_keeps_a_concave_outline():
    layout = bake(marked_ship())
    assert (layout.room_at((1, 8)).name, layout.room_at((4, 4))) == ("hall", None)


def test_marked_rooms_go_with_their_floor_and_through_a_file(tmp_path):
    layout = bake(marked_ship())
    layout.move("level", (100, 0, 5))
    layout.save(tmp_path / "ship.toml")
    loaded = Layout.load(tmp_path / "ship.toml")
    assert loaded.room_at((112, 5, 5)).name == "galley"
    loaded.remove("level")
    assert loaded.bounds is None
