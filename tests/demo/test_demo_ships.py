"""The demo's ships: those that a seed makes, and those that a file holds."""

import itertools
import math

import pytest

from demo_ship.decks import LOWER, UPPER
from demo_ship.generator import make_layout
from demo_ship.geometry import between, crossing, distance_to, moved, outward
from demo_ship.monsters import BRUTE, SKITTER
from demo_ship.ship import DOOR_KEY, LIFT_KEY, Ship, centre, doorway, read_ship
from navplugin import Layout, NavError, World

SQUARE = [(0, 0), (8, 0), (8, 8), (0, 8)]


@pytest.mark.parametrize("seed", range(20))
def test_a_brute_could_walk_from_the_pod_to_every_room_duct_and_lift(seed):
    ship = Ship(make_layout(seed))
    world = World(ship.layout)
    assert (list(ship.decks), len(ship.rooms), len(ship.lifts)) == ([LOWER, UPPER], 19, 2)
    assert (bool(ship.ducts), len(ship.annexes), ship.adrift) == (True, 1, {})
    for place in [*ship.rooms, *(end for duct in ship.ducts for end in duct.points)]:
        assert world.find_path(ship.pod, place, radius=BRUTE.radius, keys=[DOOR_KEY, LIFT_KEY]), place


def test_a_seed_always_makes_the_same_ship_and_another_seed_another(tmp_path):
    for name, seed in (("first", 5), ("again", 5), ("other", 6)):
        make_layout(seed).save(tmp_path / name)
    assert (tmp_path / "first").read_text() == (tmp_path / "again").read_text() != (tmp_path / "other").read_text()


def test_every_door_seals_its_corridor():
    ship = Ship(make_layout(1))
    world = World(ship.layout)
    for door in ship.doors:
        sides = [(*moved(centre(door)[:2], outward(doorway(door)), distance), door.start[2]) for distance in (-1, 1)]
        door.open()
        assert world.can_see(*sides)
        door.close()
        assert (world.walking_distance(*sides, radius=0.1) or math.inf) > 15


@pytest.mark.parametrize("seed", range(2))
def test_the_drawn_walls_are_the_walls_of_the_layout(seed):
    ship = Ship(make_layout(seed))
    world = World(ship.layout)
    for z, deck in ship.decks.items():
        assert not deck.partitions
        for wall in deck.walls:
            behind = (*moved(between(*wall, 0.5), outward(wall), 0.15), z)
            assert not world.nearest_point(behind, radius=0.1, within=0.1), f"there is floor behind {wall}"
        for start, goal in itertools.pairwise(deck.rooms):
            points = world.find_path(start, goal, radius=SKITTER.radius, keys=[DOOR_KEY]).points[:, :2].tolist()
            assert all(crossing(leg, wall) is None for leg in itertools.pairwise(points) for wall in deck.walls)
            assert min(distance_to(wall, point) for point in points for wall in deck.walls) > SKITTER.radius - 0.01


def test_a_ship_that_is_reloaded_saves_as_it_did(tmp_path):
    ship = Ship(make_layout(2))
    ship.layout.save(tmp_path / "ship")
    ship.load(tmp_path / "ship")
    ship.layout.save(tmp_path / "copy")
    assert (tmp_path / "ship").read_text() == (tmp_path / "copy").read_text()


def test_the_links_in_a_file_become_ducts_and_lifts(tmp_path):
    layout = make_layout(2)
    layout.add_link("vent", (-12, 0, LOWER), (-24, 2, LOWER), keys=["vent"])
    layout.add_link("hoist", (0, 9, LOWER), (0, 9, UPPER), keys=["lift"])
    layout.save(tmp_path / "ship")
    ship = read_ship(tmp_path / "ship")
    assert (ship.ducts[-1].name, ship.lifts[-1].name) == ("vent", "hoist")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda layout: layout.remove("escape pod"), "needs a room named 'escape pod'"),
        (lambda layout: layout.add_room("loft", SQUARE, z=3), "'loft' is on neither deck"),
        (lambda layout: layout.add_lift("chute", SQUARE, [(0, 0, 0), (0, 0, -5)]), "'chute' is on neither deck"),
        (lambda layout: layout.add_room("far", [(x + 300, y) for x, y in SQUARE]), "200 metres across at most"),
        (lambda layout: layout.dock("yard", Layout.from_array([[1]])), "not tiles or a baked floor"),
    ],
)
def test_an_edit_that_leaves_no_playable_ship_is_taken_back(spoil, cause):
    ship = Ship(make_layout(0))
    names = sorted(ship.layout)
    with pytest.raises(NavError, match=cause), ship.edit() as layout:
        spoil(layout)
    assert sorted(ship.layout) == names
    assert ship.pod is ship.layout["escape pod"]
