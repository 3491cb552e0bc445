"""Compares platforms, compilers and versions, by games that use every order, query and kind of edit.

Run it in tests/.

python -m saving.across record FOLDER [TICKS]   # plays them, and keeps a trace of each, with a save from half way
python -m saving.across check FOLDER            # fails unless they play alike here, from the start and from the saves
"""

import contextlib
import hashlib
import json
import math
import random
import sys
from collections.abc import Iterator
from pathlib import Path

from saving.busy import listen, play_turn, populate, seen, spot
from saving.portable_levels import described, levels, pod, station, yard_model
from ships import box

from navplugin import BakedFloor, Layout, NavError, Settings, World, bake

TICKS = 3600
TICKS_PER_LINE = 10  # of a trace
GAMES = {"lockstep": (Settings(seed=1, lockstep=True), 30), "plain": (Settings(seed=2), 16)}  # and how many agents


def digest(value: object) -> str:
    """Sum up plain values. JSON gives every bit of a float, and is the same for numpy's."""
    text = json.dumps(value, default=lambda each: each.hex() if isinstance(each, bytes) else str(each))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def far_spot(layout: Layout, rng: random.Random) -> tuple[float, float, float]:
    """Return a place in the busy ship, or in what the station adds to it."""
    x, y, z = rng.choice([spot(layout, rng), (3, -9, 0), (18, -4, 0), (24, -10.5, 1.3), (37, 5, 0), (18, 13.4, 1.5)])
    return x + rng.uniform(-1, 1), y + rng.uniform(-0.4, 0.4), z


def other_edit(layout: Layout, rng: random.Random) -> None:
    """Make an edit of a kind that the busy game does not."""
    x, y, z = far_spot(layout, rng)
    hoist, yard = layout["hoist"], next(name for name in layout if isinstance(layout[name], BakedFloor))
    comings = {
        "slick": lambda: layout.add_area(
            "slick", [(x - 2, y), (x + 2, y - 1), (x, y + 2)], rng.choice([4, math.inf]), z
        ),
        "beam": lambda: layout.add_obstacle("beam", box(x - 2, y, x + 2, y + 0.3), z + 0.9, 0.2),
        "bridge": lambda: layout.connect("bridge", "east", "raft", width=1.4),
        "duct": lambda: layout.add_corridor("duct", [(5, 14), (9, 15.3), (15, 9)], width=1.1, height=1),
        "barge": lambda: layout.add_lift("barge", box(24, 6, 26, 9), [(0, 0, 0), (2.2, -1, 0)], wait=0.5),
    }
    match rng.randrange(9):
        case 0:
            hoist.call(rng.randrange(2))
        case 1:
            hoist.disable() if hoist.is_enabled and rng.random() < 0.3 else hoist.enable()
        case 2 if "pod" in layout:
            layout.undock("pod") if rng.random() < 0.3 else layout.move("pod", (0.1, 0), turn=rng.uniform(-9, 9))
        case 2:
            layout.dock("pod", pod(), at=(18, 10, 0), turn=rng.uniform(-30, 30))
        case 3:
            layout.move(rng.choice(["tiles", "yard"]), (rng.uniform(-0.1, 0.1), 0.01), turn=rng.uniform(-1, 1))
        case 4 if rng.random() < 0.3:
            bake(yard_model(rng.randrange(99)), into=layout, name=yard, region=((17, -9), (26, 0)))
        case 5:
            with layout.edit():
                layout.add_module("wing", ["annex", "gangway"])
                layout.move("wing", (rng.uniform(-0.1, 0.1), 0), turn=rng.uniform(-1, 1))
                wing = layout.undock("wing")
                layout.add_room("annex", wing["annex"].outline)
                layout.add_corridor("gangway", wing["gangway"].points, width=1.6)
        case _:
            name = rng.choice(list(comings))
            layout.remove(name) if name in layout else comings[name]()


def other_order(world: World, rng: random.Random) -> None:
    agent, place = rng.choice(world.agents), far_spot(world.layout, rng)
    match rng.randrange(8):
        case 0:
            agent.heading, agent.mass, agent.max_slope = (
                rng.uniform(-400, 400),
                rng.choice([1, 3]),
                rng.choice([None, 9]),
            )
        case 1:
            world.send_group(rng.sample(world.agents, 5), rng.choice(["annex", "raft"]))
        case 2:
            world.bodies[0].slide_to(place)
        case _:
            agent.go_to(place)


def answers(world: World, rng: random.Random) -> list:
    """Return what each query says."""
    start, end = far_spot(world.layout, rng), far_spot(world.layout, rng)
    path, hit = world.find_path(start, end, partial=True), world.raycast(start, end, radius=rng.choice([0, 0.2]))
    return [
        path and (path.points.tolist(), path.length),
        hit and (hit.point, hit.normal, hit.distance),
        world.walking_distance(start, end, keys="crowbar"),
        world.can_see(start, end, field_of_view=170, heading=rng.uniform(0, 360)),
        world.hiding_spot(start, end),
        world.nearest_point((start[0] + 3, start[1] - 2, start[2])),
        world.random_point(start, within=6),
        world.slide(start, end),
        world.noise(start, 30).loudness_at(end),
    ]


def play(world: World, until: int) -> Iterator[str]:
    """Play on to a tick, and yield the lines of the trace."""
    heard, seed = listen(world), world.settings.seed
    while world.tick < until:
        rng = random.Random(f"{seed} {world.tick}")
        play_turn(world, seed, world.tick)
        with contextlib.suppress(NavError):
            if rng.random() < 0.3:
                other_order(world, rng)
            elif rng.random() < 0.1:
                other_edit(world.layout, rng)
        world.step(1 / 30)
        if world.tick % TICKS_PER_LINE == 0:
            parts = {"agents": seen(world), "events": heard, "queries": answers(world, rng)}
            parts["layout"] = described(world.layout)
            digests = " ".join(f"{name} {digest(each)}" for name, each in parts.items())
            yield f"tick {world.tick}: checksum {world.checksum():016x} {digests}"
            heard.clear()


def new_game(name: str) -> World:
    settings, count = GAMES[name]
    return populate(World(station(), settings), settings.seed, count)


def level_lines() -> list[str]:
    return [f"{name}: {digest(described(layout))}" for name, layout in levels()]


def record(folder: Path, ticks: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    traces = {"levels": level_lines()}
    for name in GAMES:
        world, traces[name] = new_game(name), []
        for line in play(world, ticks):
            traces[name].append(line)
            if len(traces[name]) == ticks // TICKS_PER_LINE // 2:
                world.save(folder / f"{name}.nav")
    (folder / "traces.json").write_text(json.dumps(traces, indent=1), encoding="utf-8")


def differences(folder: Path) -> Iterator[str]:
    """Yield where each level, and each game, first differs from a recording."""
    traces = json.loads((folder / "traces.json").read_text(encoding="utf-8"))
    yield from (
        f"{ours} is not {each}" for ours, each in zip(level_lines(), traces["levels"], strict=True) if ours != each
    )
    for name in GAMES:
        for how, world in (("from the start", new_game(name)), ("from its save", World.load(folder / f"{name}.nav"))):
            recorded = traces[name][world.tick // TICKS_PER_LINE :]
            for ours, theirs in zip(play(world, len(traces[name]) * TICKS_PER_LINE), recorded, strict=True):
                if ours != theirs:
                    yield f"the {name} game, {how}:\n  here     {ours}\n  recorded {theirs}"
                    break


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["record", folder, *ticks]:
            record(Path(folder), int(*ticks or [TICKS]))
        case ["check", folder]:
            if found := "\n".join(differences(Path(folder))):
                sys.exit(found)
            print("Levels, games and saved games play bit for bit as recorded.")
        case _:
            sys.exit(__doc__)
