"""What one bake stands on another floor is in the way there, as if the two had been baked together."""

import numpy as np
import pytest
import shapely
from levels import block, ground, joins, model, quad, rectangle

from navplugin import Layout, World, bake


def house(doorway=0.0, at=0.0):
    """Walls from (4, 4) to (10, 10) and a roof. The doorway is in the south wall, from x = 6 + `at`."""
    south = [block(4, 4, 6 + at, 4.3), block(6 + at + doorway, 4, 10, 4.3), block(4, 4, 10, 4.3, 2.2, 3)]
    return [*south, block(4, 9.7, 10, 10), block(4, 4, 4.3, 10), block(9.7, 4, 10, 10), block(4, 4, 10, 10, 3, 3.2)]


def yard(kind="baked", cell=0.125):
    layout = Layout(cell_size=cell)
    if kind == "baked":
        return bake(model(ground(-15, -15, 15, 15)), into=layout, cell_size=0.25)
    layout.add_room("yard", rectangle(-15, -15, 15, 15))
    return layout


def on_yard(*meshes, **options):
    return bake(model(*meshes), into=yard(), name="props", cell_size=0.25, **options)


@pytest.mark.parametrize("kind", ["baked", "room"])
def test_a_house_with_no_floor_stops_walking_sight_and_noise_until_it_is_removed(kind):
    layout = yard(kind)
    layout.dock("house", bake(model(*house())), at=(0, 0, 0))
    world = World(layout)
    assert not joins(world, (7, 1, 0), (7, 7, 0))
    assert world.walking_distance((7, 1, 0), (7, 13, 0)) > 15
    for start, end in [((7, 1, 0), (7, 7, 0)), ((7, 7, 0), (12, 7, 0)), ((1, 7, 0), (13, 7, 0))]:
        for height in (0, 1.5):
            assert not world.can_see(start, end, height=height)
            assert not world.can_see(end, start, height=height)
    assert world.noise((7, 3, 0), 10).loudness_at((7, 6, 0)) == 0
    layout.remove("house")
    assert world.walking_distance((7, 1, 0), (7, 13, 0)) == pytest.approx(12)


@pytest.mark.parametrize("turn", [0, 17, 45, 90])
@pytest.mark.parametrize("at", [0, 0.03, 0.11])
def test_its_doorway_needs_no_more_to_spare_and_a_narrow_one_is_shut(turn, at):
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    for doorway in (1, 0.7):
        layout = yard()
        layout.dock("house", bake(model(*house(doorway, at))), at=(0, 0, 0), turn=turn)
        assert joins(layout, (0, 0, 0), (7 * (cos - sin), 7 * (cos + sin), 0)) == (doorway > 0.8)


@pytest.mark.parametrize("at", [0, 0.03, 0.06, 0.11])
def test_a_doorway_with_a_floor_of_its_own_is_as_wide_as_ever_and_the_walls_have_an_outside(at):
    world = World(on_yard(*house(1, at), block(4, 4, 10, 10, -0.2, 0.1)))
    assert joins(world, (7, 1, 0), (7, 7, 0.1))
    assert world.slide((1, 7, 0), (7, 7, 0), radius=0.4)[0] == pytest.approx(3.6, abs=0.05)


def test_an_agent_keeps_clear_of_props_that_are_docked_on_its_way():
    layout, props = yard(), [(2, -1, 3, 1), (5, -2, 5.02, 0.5), (8, -0.02, 8.04, 0.02)]
    world = World(layout)
    agent, solid = world.add_agent((0, 0, 0)), shapely.union_all([shapely.box(*each) for each in props])
    agent.go_to((12, 0, 0))
    world.step(0.1)
    layout.dock("props", bake(model(*(block(*each) for each in props)), up="z", agent_height=2), at=(0, 0, 0))
    for _ in range(150):
        world.step(0.1)
        assert solid.distance(shapely.Point(agent.position[:2])) > agent.radius - 0.05
    assert agent.position == pytest.approx((12, 0, 0), abs=0.05)


@pytest.mark.parametrize(
    ("low", "high", "passes", "is_seen"),
    [(0, 0.45, True, True), (0, 1, False, True), (1.2, 1.9, False, False), (2.05, 3, True, True)],
    ids=["kerb", "railing", "beam", "lintel"],
)
def test_only_what_is_between_a_step_and_the_headroom_is_in_the_way(low, high, passes, is_seen):
    fence = quad((-16, 2, low), (16, 2, low), (16, 2, high), (-16, 2, high))  # far beyond the bake's only floor
    world = World(on_yard(fence, ground(8, 8, 10, 10)))
    assert joins(world, (0, 0, 0), (0, 4, 0)) == passes
    assert world.can_see((0, 0, 0), (0, 4, 0), height=1.5) == is_seen


def test_stairs_are_climbed_and_what_seeds_have_pruned_is_solid():
    stairs = [block(2 + 0.4 * step, 0, 8, 2, 0, 0.25 * (step + 1)) for step in range(12)]
    world = World(on_yard(*stairs, block(-4, -2, -2, 2, 0, 1), seeds=[(7.5, 1, 3)]))
    assert world.walking_distance((0, 1, 0), (7.5, 1, 3)) < 9
    assert world.walking_distance((0, 0, 0), (-6, 0, 0)) > 7.5


def test_a_house_stands_in_a_slope():
    layout = bake(model(ground(0, 0, 14, 14, -1, 1)))
    bake(model(*house(), *(mesh - (0, 0, 3) for mesh in house()[:-1])), into=layout, name="house")
    assert not joins(layout, (7, 1), (7, 7))
    assert joins(layout, (7, 1), (7, 13))


def test_a_corridor_opens_such_a_wall_and_a_file_keeps_it(tmp_path):
    on_yard(*house()).save(tmp_path / "yard.toml")
    layout = Layout.load(tmp_path / "yard.toml")
    assert not joins(layout, (7, 1, 0), (7, 7, 0))
    layout.add_corridor("breach", [(7, 3), (7, 5)], width=1.2)
    assert joins(layout, (7, 1, 0), (7, 7, 0))


def test_a_cabin_is_kept_clear():
    layout = on_yard(block(4, 4, 4.2, 8), ground(8, 8, 10, 10))
    assert not World(layout).can_see((3, 6, 0), (5, 6, 0))
    layout.add_lift("lift", rectangle(2, 5, 6, 7), [(0, 0, 0), (0, 0, 6)])
    assert World(layout).can_see((3, 6, 0), (5, 6, 0))
