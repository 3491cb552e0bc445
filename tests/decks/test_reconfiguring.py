"""Moving, turning, docking and jettisoning, and edits that are made as one."""

import contextlib
import math
import random

import numpy as np
import pytest
from decks import STEP, heard, run, settle, two_decks
from hypothesis import given
from hypothesis import strategies as st
from ships import box, turned

from navplugin import Area, Corridor, Door, EventKind, Layout, Link, Module, NavError, Obstacle, Room, Settings, World
from navplugin.grid.live import LiveGrid
from navplugin.layout.parts import has_z


def pod() -> Layout:
    layout = Layout()
    layout.add_room("cabin", box(0, -3, 8, 3))
    layout.add_obstacle("bunk", box(3, -3, 5, 1))
    layout.add_door("lock", (0, -1), (0, 1))
    return layout


def station() -> World:
    layout = Layout()
    layout.add_room("hub", box(-10, -5, 0, 5))
    layout.dock("pod", pod())
    return World(layout)


def described(layout: Layout) -> list[str]:
    return [repr(layout[name]) for name in layout]


def test_a_docked_pod_opens_on_to_the_ship_by_its_own_door() -> None:
    layout = Layout()
    layout.add_room("hub", box(-5, -10, 5, 0), z=4)
    module = layout.dock("pod", pod(), at=(0, 0, 4), turn=90)
    assert module.parts == ("pod/cabin", "pod/bunk", "pod/lock")
    assert World(layout).find_path("hub", (0, 7, 4)).length > 12
    layout["pod/lock"].close()
    assert World(layout).find_path("hub", "pod/cabin") is None


def test_an_undocked_module_is_a_layout_that_docks_again() -> None:
    layout = station().layout
    before, lock = described(layout), layout["pod/lock"]
    apart = layout.undock("pod")
    assert (list(layout), described(apart)) == (["hub"], described(pod()))
    with pytest.raises(NavError, match="removed"):
        lock.close()
    layout.dock("pod", apart)
    assert described(layout) == before


def test_modules_nest_and_lose_the_parts_that_are_removed() -> None:
    layout = Layout()
    layout.dock("wing", station().layout, at=(50, 0))
    layout.remove("wing/pod/bunk")
    assert layout["wing/pod"].parts == ("wing/pod/cabin", "wing/pod/lock")
    with pytest.raises(NavError, match="in module 'wing/pod' already"):
        layout.add_module("other", ["wing/pod/cabin"])
    layout.remove("wing")
    assert list(layout) == []


def test_what_stands_in_a_moved_room_goes_along_and_what_leads_out_stays() -> None:
    layout = two_decks()
    layout.add_room("annex", box(10, 0, 14, 10))
    crate, above = layout.add_obstacle("crate", box(1, 1, 2, 2)), layout.add_obstacle("above", box(1, 1, 2, 2), z=3)
    inner, shared = layout.add_door("inner", (5, 0), (5, 2)), layout.add_door("shared", (10, 4), (10, 6))
    lift = layout.add_link("lift", (5, 5, 0), (5, 5, 3))
    layout.move("lower", (0, 20))
    assert (crate.outline[0], inner.start, lift.start) == ((1, 21), (5, 20, 0), (5, 25, 0))
    assert (above.outline[0], shared.start, lift.end) == ((1, 1), (10, 4, 0), (5, 5, 3))


def test_agents_ride_along_and_turn_with_their_room() -> None:
    world = station()
    inside, outside = world.add_agent((7, 2)), world.add_agent((-2, 0))
    events = heard(world, *EventKind)
    world.layout.move("pod", (20, 0, 5), turn=90, about=(0, 0))
    run(world, 2)
    assert (*inside.position, inside.heading) == pytest.approx((18, 7, 5, 90))
    assert outside.position == (-2, 0, 0)
    assert events == []


@pytest.mark.parametrize("delay", [0, 0.5])
def test_a_walk_in_a_pod_that_tumbles_every_frame_is_the_walk_at_rest(delay: float) -> None:
    tracks = []
    for rate in (0, 1):
        world = World(pod(), Settings(search_delay=delay))
        agent, cabin = world.add_agent((1, -2)), world.layout["cabin"]
        order, track = agent.go_to((7, -2)), []
        for _ in range(110):
            world.layout.move(cabin, (0.7 * rate, 0, 0.3 * rate), turn=5 * rate)
            world.step(STEP)
            track.append([math.dist(agent.position[:2], corner) for corner in cabin.outline])
        assert order.outcome.value == "arrived"
        tracks.append(track)
    assert np.abs(np.subtract(*tracks)).max() < 0.25


def test_a_rider_goes_along_with_both_its_decks() -> None:
    world = World(two_decks())
    world.layout.add_link("lift", (5, 5, 0), (5, 5, 3), 1)
    agent = world.add_agent((4, 4))
    agent.go_to((9, 9, 3))
    assert run(world, 2, lambda: agent.crossing and agent.crossing.progress > 0.4)
    world.layout.move(["lower", "upper"], (30, 0, 1), turn=180)
    assert settle(world, 3) == ["arrived"]
    assert agent.position == pytest.approx((31, 1, 4))


def test_a_goal_goes_with_its_room() -> None:
    world = station()
    agent = world.add_agent((-8, 0))
    agent.go_to((7, 2))
    run(world, 0.5)
    world.layout.move("pod", (-5, 5), turn=90, about=(0, 0))
    assert settle(world, 8) == ["arrived"]
    assert agent.position == pytest.approx((-7, 12, 0))


def test_an_order_into_a_pod_that_drifts_away_ends() -> None:
    world = station()
    order = world.add_agent((-8, 0)).go_to("pod/cabin", patience=2)
    assert run(world, 4, lambda: world.layout.move("pod", (0.1, 0)) or order.outcome)
    assert order.outcome.value == "unreachable"


def test_an_agent_leaves_a_pod_once_that_has_docked() -> None:
    world = station()
    world.layout.move("pod", (6, 0))
    agent = world.add_agent((13, 2))
    agent.go_to("hub")
    for _ in range(48):
        world.layout.move("pod", (-0.125, 0))
        world.step(STEP)
    assert settle(world, 7) == ["arrived"]


def test_an_agent_whose_floor_is_gone_says_so_and_resumes_when_it_is_back() -> None:
    world = station()
    world.layout.add_room("below", box(0, -3, 8, 3), z=-3)
    agent, events = world.add_agent((7, 2)), heard(world, EventKind.FLOOR_LOST, EventKind.FLOOR_REGAINED)
    agent.go_to("hub")
    run(world, 0.3)
    apart = world.layout.undock("pod")
    run(world, 0.1)
    stranded = agent.position
    run(world, 3)
    assert (agent.position, agent.has_floor) == (stranded, False)
    world.layout.dock("pod", apart)
    assert settle(world, 6) == ["arrived"]
    assert [event.kind for event in events] == [EventKind.FLOOR_LOST, EventKind.FLOOR_REGAINED]


def test_an_edit_that_fails_half_way_is_taken_back_whole() -> None:
    world = station()
    layout, agent, events = world.layout, world.add_agent((7, 2)), heard(world, *EventKind)
    before, lock = described(layout), layout["pod/lock"]
    with pytest.raises(NavError, match="already a part"), layout.edit():
        lock.close()
        layout.move("pod", (9, 9), turn=33)
        layout.remove("hub")
        layout.remove("pod")
        layout.add_room("twin", box(0, 0, 1, 1))
        layout.add_room("twin", box(0, 0, 1, 1))
    run(world, 0.5)
    assert (described(layout), agent.position, events) == (before, (7, 2, 0), [])
    lock.close()
    assert world.find_path("hub", "pod/cabin") is None


def test_a_game_can_try_an_edit_and_refuse_it_without_disturbing_anyone() -> None:
    world = station()
    world.add_agent((-8, 0)).go_to((7, 2))
    run(world, 0.5)
    with contextlib.suppress(LookupError), world.layout.edit():
        world.layout.add_obstacle("tower", box(-1, -2, 0, 2))
        if not world.find_path("hub", "pod/cabin"):
            raise LookupError
    assert "tower" not in world.layout
    assert settle(world, 6) == ["arrived"]


def test_a_world_cannot_step_through_half_an_edit() -> None:
    world = station()
    with pytest.raises(NavError, match="leave the block"), world.layout.edit():
        world.step(STEP)


def test_a_move_that_is_too_far_moves_nothing() -> None:
    layout = station().layout
    before = described(layout)
    with pytest.raises(NavError, match="too large"):
        layout.move(["pod/bunk", "hub"], (1e6, 0))
    assert described(layout) == before


def test_a_whole_ship_can_be_moved_further_than_a_grid_is_wide() -> None:
    world = station()
    agent = world.add_agent((7, 2))
    world.layout.move(["hub", "pod"], (1e6, 0))
    agent.go_to("hub")
    assert settle(world, 6) == ["arrived"]


def test_only_agents_whose_routes_an_edit_spoils_or_shortens_search_again() -> None:
    layout = Layout()
    layout.add_room("hold", box(0, 0, 40, 40))
    layout.add_obstacle("screen", box(19, 26, 20, 39))
    world = World(layout)
    for y in (5, 15, 33):
        world.add_agent((15, y)).go_to((25, y))
    run(world, 0.2)
    for edit, searches in [
        (lambda: layout.add_obstacle("far off", box(2, 2, 3, 3)), 0),
        (lambda: layout.move("far off", (0, 8), turn=20), 0),
        (lambda: layout.move("far off", (19, -5.5)), 1),
        (lambda: layout.add_room("annex", box(50, 0, 60, 10)), 0),
        (lambda: layout.remove("screen"), 1),
    ]:
        before = world.stats.searches
        edit()
        run(world, 0.1)
        assert world.stats.searches - before == searches


def edit_at_random(layout: Layout, rng: random.Random, name: str) -> None:
    x, y, z = rng.uniform(-12, 12), rng.uniform(-12, 12), rng.choice([0, 0, 3])
    outline = turned(box(0, 0, rng.uniform(1, 9), rng.uniform(1, 9)), rng.choice([0, rng.uniform(0, 90)]), 1, (x, y))
    end, part = (x + rng.uniform(2, 9), y + rng.uniform(-5, 5)), layout[rng.choice(list(layout))]
    match rng.choice(
        ["room", "corridor", "door", "obstacle", "area", "link", "dock", "move", "move", "remove", "flip"]
    ):
        case "room":
            layout.add_room(name, outline, z)
        case "corridor":
            layout.add_corridor(name, [(x, y, z), (*end, rng.choice([z, 3 - z]))], rng.uniform(1, 3))
        case "door":
            layout.add_door(name, (x, y, z), (*end, z))
        case "obstacle":
            layout.add_obstacle(name, outline, z)
        case "area":
            layout.add_area(name, outline, 3, z)
        case "link":
            layout.add_link(name, (x, y, z), (*end, 3 - z), 1)
        case "dock":
            layout.dock(name, pod(), at=(x, y, z), turn=rng.uniform(0, 360))
        case "move":
            layout.move(part, (x / 3, y / 3, rng.choice([0, 0, 3])), turn=rng.choice([0, 90, rng.uniform(0, 360)]))
        case "remove" if part.name != "hull":
            layout.remove(part)
        case "flip" if isinstance(part, Door):
            part.close()
        case "flip" if isinstance(part, Link):
            part.disable()


def built_afresh(layout: Layout) -> Layout:
    fresh = Layout()
    for name in layout:
        match part := layout[name]:
            case Room():
                fresh.add_room(name, part.outline, part.z)
            case Corridor():
                fresh.add_corridor(name, part.points, part.width)
            case Obstacle():
                fresh.add_obstacle(name, part.outline, part.z, part.height)
            case Area():
                fresh.add_area(name, part.outline, part.cost, part.z)
            case Door():
                count = 3 if has_z(part) else 2
                door = fresh.add_door(name, part.start[:count], part.end[:count])
                vars(door).update(start=part.start, end=part.end, is_open=part.is_open)
            case Link():
                link = fresh.add_link(name, part.start, part.end, part.duration)
                link.enable() if part.is_enabled else link.disable()
            case Module():
                fresh.add_module(name, part.parts)
    return fresh


@given(seed=st.integers(0, 10**6))
def test_any_sequence_of_edits_gives_the_same_grid_as_building_the_end_state_afresh(seed: int) -> None:
    rng, layout = random.Random(seed), Layout()
    layout.add_room("hull", box(-14, -14, 14, 14))
    edited, grid = World(layout), LiveGrid(layout)
    for number in range(12):
        with contextlib.suppress(LookupError, NavError), layout.edit():
            for step in range(rng.randint(1, 3)):
                edit_at_random(layout, rng, f"part {number}.{step}")
                if rng.random() < 0.5:
                    edited.find_path((0, 0), (1, 1))
                    grid.view()
            if rng.random() < 0.25:
                raise LookupError
    fresh = World(built_afresh(layout))
    one, other = (np.array(each.view().snapshot.surfaces()) for each in (grid, LiveGrid(fresh.layout)))
    assert one.shape == other.shape
    assert np.abs(one - other).max() < 1e-5
    for _ in range(12):
        start, goal = ((rng.uniform(-12, 12), rng.uniform(-12, 12), rng.choice([0, 0, 3])) for _ in range(2))
        one, other = (world.find_path(start, goal) for world in (edited, fresh))
        assert (one and one.length) == (other and pytest.approx(other.length, rel=1e-3))


def side_by_side() -> World:
    layout = Layout()
    layout.add_room("a", box(0, 0, 10, 10))
    layout.add_room("b", box(12, 0, 22, 10))
    layout.add_obstacle("crate", box(13, 1, 14, 2))
    return World(layout)


def test_two_rooms_that_swap_places_keep_their_own_contents() -> None:
    world = side_by_side()
    first, second = world.add_agent("a"), world.add_agent("b")
    first.go_to((8, 8))
    with world.layout.edit():
        world.layout.move("a", (12, 0))
        world.layout.move("b", (-12, 0))
    assert settle(world, 3) == ["arrived"]
    assert (first.position, second.position, world.layout["crate"].outline[0]) == ((20, 8, 0), (5, 5, 0), (1, 1))


def test_a_floor_that_slides_into_a_room_and_back_sweeps_nothing_up() -> None:
    world = side_by_side()
    bystander = world.add_agent((14, 5))
    for shift in [6, 0.5, -0.5, -6]:
        world.layout.move("a", (shift, 0))
        world.step(STEP)
        assert bystander.position == (14, 5, 0)
    assert world.layout["crate"].outline[0] == (13, 1)


def test_a_fitting_that_is_in_no_module_is_undocked_with_the_floor_that_it_stands_on() -> None:
    layout = station().layout
    layout.add_obstacle("crate", box(6, 0, 7, 1))
    layout.add_link("vent", (-2, 0), (2, 0))
    assert "crate" in layout.undock("pod")
    assert list(layout) == ["hub", "vent"]
