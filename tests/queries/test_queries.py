"""Sight, sliding, places, noise and cover: examples, and random ships against geometry of the tests' own."""

import math
import random
from collections import Counter

import numpy as np
import pytest
from decks import two_decks
from hypothesis import given, settings
from hypothesis import strategies as st
from ships import SPACING, Ship, box, distances, inside, stairwell, turned

from navplugin import Layout, NavError, Settings, World

seeds = st.integers(0, 2**32)
few = settings(max_examples=settings.default.max_examples // 3)  # a ship's walls take a while to work out


class Aboard:
    """A random ship's world, and its walls as points."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.ship = Ship.at_random(self.rng)
        self.world, self.walls = World(self.ship.layout(), Settings(seed=seed)), self.ship.walls()

    def clearance(self, *line):
        return distances(line, self.walls).min()

    def fits(self, p, radius):
        at = np.array([p[:2]])
        is_free = self.ship.is_floor(at)[0] and not any(inside(crate, at)[0] for crate in self.ship.crates)
        return is_free and self.clearance(p) > radius - SPACING / 2

    def place(self, radius=0.05):
        while not self.fits(p := (self.rng.uniform(-9, 9), self.rng.uniform(-9, 9), 0.0), radius + SPACING):
            pass
        return p


def rooms_in_a_row(count=2):
    layout = Layout()
    for n in range(count):
        layout.add_room(f"room {n}", box(8 * n, 0, 8 * n + 8, 6))
    for n in range(1, count):
        layout.add_door(f"door {n}", (8 * n, 2), (8 * n, 4), keys=["red"])
    return World(layout)


@few
@given(seeds)
def test_a_ray_stops_at_the_first_wall_that_it_touches(seed):
    aboard = Aboard(seed)
    for radius in [0, 0.3] * 6:
        start, end = aboard.place(radius), aboard.place()
        hit = aboard.world.raycast(start, end, radius=radius)
        assert aboard.world.can_see(start, end, radius=radius) == (hit is None)
        if hit is None:
            assert aboard.clearance(start, end) >= radius - SPACING / 2
            continue
        touched = np.subtract(hit.point, np.multiply(hit.normal, radius))
        assert aboard.clearance(touched) < SPACING
        assert aboard.clearance(start, hit.point) >= radius - SPACING / 2
        assert hit.distance == pytest.approx(math.dist(start, hit.point))
        assert np.dot(hit.normal, np.subtract(end, start)) < 0


@few
@given(seeds)
def test_a_ray_on_tiles_is_clear_only_if_all_that_it_touches_is_open(seed):
    rng = np.random.default_rng(seed)
    walkable = rng.random((8, 8)) < 0.8
    world, tiles = World(Layout.from_array(walkable)), np.argwhere(walkable)[:, ::-1] + 0.5
    for start, end in rng.choice(tiles, (30, 2)):  # between middles, so many pass exactly through corners
        line = np.linspace(start, end, 1681)  # a multiple of every denominator, so it has those corners
        touched = np.concatenate([line + nudge for nudge in turned([(1e-5, 1e-5)], 0) + box(-1e-5, -1e-5, 1e-5, 1e-5)])
        assert world.can_see(start, end) == walkable[tuple(touched.astype(int).T[::-1])].all()


@pytest.mark.parametrize("radius", [0, 1e-9, 0.01, 0.4])
def test_nothing_passes_between_tiles_that_touch_at_a_corner(radius):
    world, start, end = World(Layout.from_array([[True, False], [False, True]])), (0.5, 0.5), (1.5, 1.5)
    assert not world.can_see(start, end, radius=radius)
    assert not world.can_see(end, start, radius=radius)
    assert world.noise(start, 10).loudness_at(end) == 0
    assert max(world.slide(start, end, radius=radius or 1e-12)) <= 1


def test_a_hit_names_its_door_or_obstacle_and_a_high_ray_clears_a_crate():
    world = rooms_in_a_row()
    crate, door = world.layout.add_obstacle("crate", box(3, 2, 4, 4), height=1), world.layout["door 1"]
    pillar = world.layout.add_obstacle("pillar", box(11, 2, 12, 4), height=5)
    assert [world.raycast((1, 3), (15, 3), height=each).part for each in (0, 0.9, 1, 9)] == [
        crate,
        crate,
        pillar,
        pillar,
    ]
    door.close()
    hit = world.raycast((1, 3), (15, 3), height=1.5)
    assert (hit.part, hit.normal, hit.distance) == (door, (-1, 0, 0), pytest.approx(7, abs=1e-3))
    assert world.raycast((1, 1), (1, 1e12)).part is None
    assert world.can_see((3.5, 3), (1, 3), height=1.5)


def test_a_point_on_a_wall_is_seen_and_one_beyond_is_not():
    world = rooms_in_a_row()
    assert world.can_see((1, 1), (7, 0))
    assert world.can_see((7, 0), (1, 1))
    assert not world.can_see((7, 0), (7, -1))
    assert not world.can_see((1, 1), (7, -0.01))
    assert world.raycast((-5, 1), (1, 1)).distance == 0


def test_sight_keeps_to_its_deck_and_follows_a_ramp():
    world = World(stairwell())
    assert world.raycast((1, 1, 0), (5, 1, 3.3)).normal == (0, 0, -1)
    assert world.raycast((5, 1, 3.3), (1, 1, 0)).normal == (0, 0, 1)
    assert world.can_see((1, 4, 0), (13, 4, 3.3))
    assert world.can_see(world.add_body((13, 4, 3.3)), world.add_agent((1, 4, 0)))
    assert not world.can_see((1, 4, 0), (13, 4, 0))
    assert world.raycast((1, 4, 0), (20, 4)).point == pytest.approx((14, 4, 3.3), abs=1e-3)


@few
@given(seeds, st.sampled_from([0.05, 0.5, 30]))
def test_a_slide_never_enters_a_wall_or_goes_further_than_asked(seed, stride):
    aboard, radius = Aboard(seed), 0.3
    here = start = aboard.place(radius)
    for step in range(20):
        angle = aboard.rng.uniform(0, 360) if step % 5 == 0 else angle  # noqa: F821
        end = turned([(stride, 0)], angle, 1, here[:2])[0]
        there = aboard.world.slide(here, end, radius=radius)
        assert aboard.fits(there, radius)
        assert math.dist(here, there) <= stride + 1e-9
        assert math.dist(there[:2], end) <= stride + 1e-9
        if aboard.clearance(here, (*end, 0)) > radius + SPACING:
            assert there[:2] == pytest.approx(end)
        here = there
    assert aboard.world.walking_distance(start, here, radius=0.05) is not None


@pytest.mark.parametrize("degrees", [0, 17, 45])
def test_a_slide_keeps_its_pace_along_a_wall_and_rests_in_a_sharp_corner(degrees):
    layout = Layout()
    layout.add_room("wedge", turned([(0, 0), (40, 0), (0, 12)], degrees))
    world, here, push = World(layout), (*turned([(1, 0.4)], degrees)[0], 0), (*turned([(0.1, -0.05)], degrees)[0], 0)
    paces = []
    for _ in range(400):
        there = np.float32(world.slide(here, np.add(here, push))).tolist()  # as a node would keep it
        paces.append(math.dist(here, there))
        here = there
    assert paces[:350] == pytest.approx([0.1] * 350, abs=1e-3)
    assert max(paces[-20:]) < 1e-4


def test_a_slide_climbs_a_ramp_in_one_step_or_many():
    world, here = World(stairwell()), (1, 4, 0)
    assert world.slide(here, (99, 4)) == pytest.approx((13.6, 4, 3.3))
    for _ in range(200):
        there = world.slide(here, (here[0] + 0.1, here[1] + 0.02))
        assert 0 <= there[2] - here[2] + 1e-9 < 0.06
        here = there
    assert here[2] == 3.3


def test_a_slide_walks_out_of_a_door_that_shuts_on_it_and_from_under_a_crate():
    world = rooms_in_a_row()
    world.layout["door 1"].close()
    world.layout.add_obstacle("crate", box(2, 1, 5, 5))
    for here, out in [((7.9, 3, 0), 7.6), ((8.1, 3, 0), 8.4), ((2.5, 3, 0), 1.6)]:
        for _ in range(12):
            there = world.slide(here, here)
            assert math.dist(here, there) < 0.11
            here = there
        assert here == pytest.approx((out, 3, 0), abs=0.01)
    assert world.slide((7.9, 3), (50, 3))[0] < 8


def test_a_body_slides_round_agents_and_bodies_on_its_own_deck():
    world = World(two_decks())
    player, crate = world.add_body((1, 5, 0)), world.add_body((5, 5, 0), radius=1)
    world.add_agent((3, 5, 3))
    assert player.slide_to((9, 5)) == player.position == pytest.approx((3.6, 5, 0), abs=1e-3)
    walker = world.add_agent((9, 7, 0))
    walker.go_to((1, 5.5, 0))
    for _ in range(150):
        player.slide_to(np.add(player.position, (0.05, 0.01, 0)))
        world.step(1 / 60)
        assert math.dist(player.position, crate.position) > 1.4 - 1e-6
        assert math.dist(player.position, walker.position) > 0.8 - 1e-6
    assert player.position[0] > 6


@few
@given(seeds)
def test_the_nearest_point_fits_and_nothing_is_much_nearer(seed):
    aboard, radius = Aboard(seed), 0.4
    others = [aboard.place(radius + 0.25) for _ in range(30)]
    for _ in range(5):
        target = (aboard.rng.uniform(-15, 15), aboard.rng.uniform(-15, 15), 0)
        found = aboard.world.nearest_point(target, radius=radius)
        assert aboard.fits(found, radius)
        assert math.dist(found, target) < min(math.dist(each, target) for each in others) + 0.25
    assert aboard.world.nearest_point(others[0]) == others[0]


def test_the_nearest_point_can_be_limited_to_a_reach_or_to_what_can_be_reached():
    world = rooms_in_a_row()
    world.layout["door 1"].close()
    assert world.nearest_point((500, 3.1)) == pytest.approx((15.6, 3.1, 0), abs=0.1)
    assert world.nearest_point((20, 3), within=4) is None
    assert world.nearest_point((12, 3), reachable_from=(1, 1)) == pytest.approx((7.6, 3, 0))
    assert world.nearest_point((12, 3), reachable_from=(1, 1), keys=["red"]) == (12, 3, 0)
    assert world.nearest_point((1, 1), radius=5) is None


def test_a_partial_path_ends_as_near_as_it_can():
    world = rooms_in_a_row()
    assert world.find_path((1, 1), (12, 3), partial=True).is_complete
    assert world.find_path((1, 1), "room 1", partial=True).is_complete
    world.layout["door 1"].close()
    for goal in ((12, 3), "room 1", (99, 3)):
        path = world.find_path((1, 3), goal, partial=True)
        assert (path.is_complete, tuple(path.points[-1])) == (False, pytest.approx((7.6, 3, 0)))
    assert world.find_path((-9, 3), (1, 1), partial=True) is None


@few
@given(seeds, st.sampled_from([None, 0.2, 4]))
def test_a_random_point_fits_and_can_be_reached(seed, within):
    aboard, radius = Aboard(seed), 0.45
    start = aboard.place(radius + 0.25)
    for _ in range(10):
        found = aboard.world.random_point(start, radius=radius, within=within)
        assert aboard.fits(found, radius)
        assert aboard.world.walking_distance(start, found, radius=radius) < (within or math.inf) * 1.05 + 0.5


def test_random_points_are_even_by_area_and_follow_from_the_seed():
    def drawn(seed, count, **options):
        layout = Layout()
        layout.add_room("small", turned(box(0, 0, 5, 10), 30))
        layout.add_room("large", box(20, 0, 35, 10))
        layout.add_room("sealed", box(20, 20, 35, 30))
        layout.add_link("vent", (-1, 5), (25, 5), keys=["claws"])
        world = World(layout, Settings(seed=seed))
        return [world.random_point((25, 5), **options) for _ in range(count)]

    counts = Counter((x > 20) + (x > 27.5) + 9 * (y > 15) for x, y, _ in drawn(0, 3000, keys=["claws"]))
    areas = np.array([4.2, 7.1, 7.1])
    assert [counts[n] / 3000 for n in range(3)] == pytest.approx(areas / areas.sum(), abs=0.025)
    near = np.linalg.norm(np.subtract(drawn(0, 1000, within=4), (25, 5, 0)), axis=1)
    assert (near.max(), (near < 2).mean()) == pytest.approx((3.98, 0.25), abs=0.04)
    assert min(drawn(0, 100))[0] > 20
    assert drawn(1, 3) == drawn(1, 3) != drawn(2, 3)


@few
@given(seeds)
def test_a_noise_travels_about_as_far_as_a_thin_walker(seed):
    aboard = Aboard(seed)
    for number in range(len(aboard.ship.crates)):
        aboard.world.layout.remove(f"crate {number}")
    source = aboard.place(0.2)
    noise = aboard.world.noise(source, 100, door_loss=1)
    for listener in (aboard.place(0.2) for _ in range(10)):
        travelled, walk = (
            100 * (1 - noise.loudness_at(listener)),
            aboard.world.walking_distance(source, listener, radius=0.03),
        )
        assert travelled == (100 if walk is None else pytest.approx(walk, abs=0.5 + 0.05 * walk))
        assert travelled >= math.dist(source, listener) - 1e-9


def test_a_noise_hugs_every_corner_of_a_winding_way():
    tiles = [[1] * 6, [0] * 5 + [1], [1] * 6, [1] + [0] * 5] * 3
    world, leg = World(Layout.from_array(tiles)), math.hypot(4, 1)
    for turns in range(1, 6):
        listener = (0.5 if turns % 2 else 5.5, 2 * turns + 0.5)
        shortest = 2 * math.hypot(4.5, 0.5) + turns + (turns - 1) * leg
        for carry in (100, shortest * 1.02):
            loudness = world.noise((0.5, 0.5), carry).loudness_at(listener)
            assert carry * (1 - loudness) == pytest.approx(shortest, abs=0.02)


def test_each_shut_door_muffles_a_noise_and_only_a_full_obstacle_stops_it():
    world = rooms_in_a_row(3)

    def heard(*xs):
        noise = world.noise((4, 3), 40, door_loss=0.2)
        return pytest.approx([noise.loudness_at((x, 3)) for x in xs], abs=0.015)

    before = world.noise((4, 3), 40)
    world.layout["door 1"].close()
    world.layout["door 2"].close()
    assert heard(4, 7.99, 8.01, 12, 20, 30) == [1, 0.9, 0.7, 0.6, 0.2, 0]
    assert before.loudness_at(world.add_agent((20, 3))) == pytest.approx(0.6, abs=0.01)
    world.layout.add_obstacle("barricade", box(10, -1, 13, 7), height=1.5)
    assert heard(12, 20) == [0.6, 0.2]
    world.layout.add_obstacle("rubble", box(14, -1, 15, 7), height=2)
    assert heard(12, 20) == [0.6, 0]


def test_a_listener_may_be_a_room_but_not_an_agent_of_another_world():
    noise = World(two_decks()).noise((2, 5, 0), 20)
    assert noise.loudness_at("lower") == pytest.approx(1 - 3 / 20, abs=0.02)
    with pytest.raises(NavError, match="another world"):
        noise.loudness_at(World(two_decks()).add_agent((2, 5)))


def test_a_noise_reaches_another_deck_only_by_a_ramp_or_a_link():
    world = World(two_decks())
    assert world.noise((2, 5, 0), 20).loudness_at((2, 5, 3)) == 0
    chute = world.layout.add_link("chute", (6, 5, 3), (6, 5, 0), two_way=False, keys=["claws"])
    assert world.noise((2, 5, 0), 20).loudness_at((2, 5, 3)) == pytest.approx(1 - 11 / 20, abs=0.02)
    chute.disable()
    assert world.noise((2, 5, 0), 20).loudness_at((2, 5, 3)) == 0
    assert World(stairwell()).noise((1, 4, 0), 20).loudness_at((13, 4, 3.3)) == pytest.approx(0.365, abs=0.02)


@few
@given(seeds)
def test_no_part_of_an_agent_at_a_hiding_spot_is_seen(seed):
    aboard, radius = Aboard(seed), 0.35
    start, viewers = aboard.place(radius + 0.25), [aboard.place(), aboard.place()]
    spot = aboard.world.hiding_spot(start, viewers, radius=radius, within=12)
    if spot:
        assert aboard.fits(spot, radius)
        assert aboard.world.walking_distance(start, spot, radius=radius) < 13
        for x, y in (turned([(0.99 * radius, 0)], angle, 1, spot[:2])[0] for angle in range(0, 360, 10)):
            assert all(aboard.clearance(viewer, (x, y, 0)) < SPACING for viewer in viewers)
    else:
        for other in (aboard.place(radius + 0.25) for _ in range(10)):
            rim = [turned([(radius + 0.25, 0)], angle, 1, other[:2])[0] for angle in range(0, 360, 3)]
            is_seen = any(aboard.world.can_see(viewer, each) for viewer in viewers for each in rim)
            assert is_seen or (aboard.world.walking_distance(start, other, radius=radius + 0.1) or 99) > 10


def test_a_slit_is_no_cover_and_a_crate_is_only_to_a_low_eye():
    layout = Layout()
    layout.add_room("hall", box(0, 0, 20, 10))
    layout.add_obstacle("left", box(10, 3, 10.1, 5.1))
    layout.add_obstacle("right", box(10, 5.11, 10.1, 7))
    world = World(layout)
    spot = world.hiding_spot((11, 5), (2, 5))
    assert 0 < math.dist(spot, (11, 5, 0)) < 1
    assert abs(spot[1] - 5.117) > 0.4
    assert world.hiding_spot(spot, (2, 5)) == spot
    assert world.hiding_spot((11, 5), (2, 5), height=1.5) is None


def test_a_hiding_spot_is_not_sought_past_the_viewer(scene):
    world, _ = scene("""
        ...................s.v....
        #.#####################.##
        #.#####################.##
        #1#####################2##
    """)
    assert world.hiding_spot(scene["s"], scene["v"], within=25)[0] < 2
    assert world.hiding_spot(scene["s"], scene["v"], within=10)[0] > 23
    assert world.hiding_spot(scene["s"], scene["v"], within=3) is None


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda world: world.nearest_point((1, math.nan)), "finite"),
        (lambda world: world.random_point((1, 1), within=-1), "within"),
        (lambda world: world.raycast((1, 1), (2, 2), radius=-1), "radius"),
        (lambda world: world.can_see((1, 1), "nowhere"), "nowhere"),
        (lambda world: world.can_see((1, 1), rooms_in_a_row().add_body((1, 1))), "another world"),
        (lambda world: world.noise((1, 1), 0), "carry"),
        (lambda world: world.noise((1, 1), 5, door_loss=2), "door_loss"),
        (lambda world: world.noise((1, 1), 5).loudness_at(None), "listener"),
        (lambda world: world.hiding_spot((1, 1), []), "viewer"),
        (lambda world: world.slide((1, 1), (2, 2), radius=1e6), "radius"),
        (lambda world: world.find_path((1, 1), (2, 2), partial="yes"), "partial"),
    ],
)
def test_a_bad_question_is_refused(ask, message):
    with pytest.raises(NavError, match=message):
        ask(rooms_in_a_row())


@pytest.mark.parametrize("layout", [Layout, two_decks])
@pytest.mark.parametrize("p", [(50, 50, 0), (1e12, -1e12, 1e12)])
def test_questions_from_off_the_floor_have_empty_answers(layout, p):
    world = World(layout())
    assert [world.random_point(p), world.hiding_spot(p, (1, 1)), world.walking_distance(p, (1, 1))] == [None] * 3
    assert world.nearest_point(p, within=1) is world.nearest_point((1, 1), reachable_from=p) is None
    assert (world.can_see(p, (1, 1)), world.noise(p, 1e12).loudness_at((1, 1)), world.slide(p, (1, 1))) == (False, 0, p)


def floor_beside_a_ledge():
    layout = Layout()
    layout.add_room("ledge", box(-1, 0, 1, 6), z=1.5)
    layout.add_room("floor", box(1, 0, 9, 6))
    return World(layout)


def test_the_nearest_point_to_one_below_a_ledge_is_on_the_floor_beside_it():
    assert floor_beside_a_ledge().nearest_point((0.5, 3, -2)) == pytest.approx((1.4, 3, 0), abs=0.25)


def test_a_random_point_with_no_start_is_on_the_largest_floor():
    world = floor_beside_a_ledge()
    assert {world.layout.room_at(world.random_point()).name for _ in range(30)} == {"floor"}
    assert World(Layout()).random_point() is None
    with pytest.raises(NavError, match="start"):
        world.random_point(within=3)
