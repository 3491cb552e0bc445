"""A busy game that can be played on any copy of a world: each turn depends only on a seed and on what is there."""

import contextlib
import io
import random

from ships import box

from navplugin import Agent, Event, EventKind, Layout, NavError, Settings, World
from navplugin.savegame.container import Packed, pack, sealed, unpack, unsealed

ROOMS = ["west", "east", "vault", "loft", "raft"]


def ship() -> Layout:
    layout = Layout()
    layout.add_room("west", box(0, 0, 10, 10))
    layout.add_room("east", box(14, 0, 24, 10))
    layout.add_room("vault", box(0, 10, 6, 15))
    layout.add_room("loft", box(0, 0, 10, 10), z=3)
    layout.add_room("raft", box(28, 2, 34, 8))
    layout.add_corridor("neck", [(10, 3), (14, 3)], width=1.3, height=2.2)
    layout.add_corridor("aisle", [(10, 8), (14, 8)], width=2)
    layout.add_door("hatch", (2, 10), (4, 10), keys="crowbar", open_time=0.7).close()
    layout.add_door("gate", (12, 7), (12, 9), keys="crowbar", open_time=0.4)
    layout.add_link("ladder", (8, 5, 0), (8, 5, 3), duration=0.8)
    layout.add_link("ferry", (23, 5, 0), (29, 5, 0), duration=0.5)
    layout.add_area("mud", box(16, 2, 19, 6))
    return layout


def spot(layout: Layout, rng: random.Random) -> tuple[float, float, float]:
    room = layout[rng.choice([name for name in ROOMS if name in layout])]
    a, b, _, d = room.outline
    u, v = rng.uniform(0.1, 0.9), rng.uniform(0.1, 0.9)
    return (a[0] + u * (b[0] - a[0]) + v * (d[0] - a[0]), a[1] + u * (b[1] - a[1]) + v * (d[1] - a[1]), room.z)


def recruit(world: World, rng: random.Random) -> Agent:
    return world.add_agent(
        spot(world.layout, rng),
        radius=rng.choice([0.25, 0.3, 0.4]),
        speed=rng.choice([2, 3, 5]),
        team=rng.choice(["crew", "crew", "crew", "pests"]),
        keys=rng.choice([(), ("crowbar",), ("crowbar", "pass")]),
        priority=rng.choice([0, 0, 1]),
        acceleration=rng.choice([None, None, 12]),
        turn_rate=rng.choice([None, None, 400]),
        costs=rng.choice([None, None, {"mud": 1}]),
    )


def populate(world: World, seed: int, count: int) -> World:
    rng = random.Random(seed)
    for _ in range(count):
        recruit(world, rng).go_to(spot(world.layout, rng))
    world.add_body(spot(world.layout, rng))
    return world


def busy_world(seed: int, count: int = 14, **settings) -> World:
    return populate(World(ship(), Settings(seed=seed, **settings)), seed, count)


def give_order(world: World, rng: random.Random) -> None:
    agent, place = rng.choice(world.agents), spot(world.layout, rng)
    other = rng.choice([each for each in (*world.agents, *world.bodies) if each is not agent])
    rng.choice(
        [
            lambda: agent.go_to(place, patience=rng.choice([1, 5, float("inf")])),
            lambda: agent.go_to(place),
            lambda: agent.go_to(rng.choice(ROOMS)),
            lambda: agent.chase(other),
            lambda: world.send_group(rng.sample(world.agents, 4), rng.choice([place, "loft", "vault"])),
            lambda: agent.go_to(place, partial=True),
            lambda: agent.patrol([place, rng.choice(ROOMS), spot(world.layout, rng)], wait=(0, 0.5), patience=1),
            lambda: agent.wander(rng.choice([None, "raft", "vault"]), wait=(0, 0.5)),
            lambda: agent.flee([other, place], distance=6),
            lambda: agent.follow(other),
            lambda: agent.follow(other, offset=(1.5, -1.5)),
            lambda: [each.chase(other, flank=True) for each in rng.sample(world.agents, 3) if each is not other],
            lambda: agent.face(rng.choice([other, place, None])),
            lambda: agent.go_to(place, heading=rng.uniform(0, 360)),
            lambda: agent.go_to(world.random_point(agent) or place),
            agent.resume if agent.is_paused else agent.pause,
            agent.stop,
        ]
    )()


def change_cast(world: World, rng: random.Random) -> None:
    agent, place = rng.choice(world.agents), spot(world.layout, rng)
    match rng.randrange(9):
        case 0:
            recruit(world, rng).go_to(place)
            agent.remove()
        case 1:
            agent.teleport(place)
        case 2:
            agent.speed, agent.keys = rng.choice([1.5, 4]), rng.choice([(), ("crowbar",)])
        case 3:
            world.bodies[0].remove()
            world.add_body(place)
        case 4:
            agent.push((rng.uniform(-1, 1), rng.uniform(-1, 1)))
        case 6:
            agent.radius, agent.height = rng.choice([0.25, 0.4]), rng.choice([None, 0.5, 2.5])
            agent.team, agent.costs = rng.choice(["crew", "pests"]), rng.choice([None, {"mud": float("inf")}])
        case 5 if agent.id % 4 == 0:
            agent.moved_by_game = not agent.moved_by_game
        case _:
            x, y, z = world.bodies[0].position
            world.bodies[0].position = (x + rng.uniform(-0.3, 0.3), y + rng.uniform(-0.3, 0.3), z)


def edit(layout: Layout, rng: random.Random) -> None:
    x, y, z = spot(layout, rng)
    comings = {
        "crate": lambda: layout.add_obstacle("crate", box(x - 0.6, y - 0.6, x + 0.6, y + 0.6), z=z),
        "plug": lambda: layout.add_obstacle("plug", box(1.5, 10.2, 4.5, 11)),
        "flap": lambda: layout.add_door("flap", (12, 2.3), (12, 3.7)).close(),
        "gate": lambda: layout.add_door("gate", (12, 7), (12, 9), keys="crowbar", open_time=0.4),
        "ladder": lambda: layout.add_link("ladder", (8, 5, 0), (8, 5, 3), duration=0.8),
        "vault": lambda: layout.add_room("vault", box(0, 10, 6, 15)),
    }
    match rng.randrange(7):
        case 0 | 1:
            door = layout[rng.choice(["hatch", "hatch", "gate"])]
            door.close() if door.is_open else door.open()
        case 2:
            link = layout[rng.choice(["ladder", "ferry"])]
            link.disable() if link.is_enabled and rng.random() < 0.5 else link.enable()
        case 3:
            layout.move("raft", (rng.uniform(-0.2, 0.2), rng.uniform(-0.5, 0.5)), turn=rng.uniform(-10, 10))
        case 4:
            layout.move(rng.choice(["west", "neck", "crate"]), (0, rng.uniform(-0.05, 0.05)))
        case _:
            name = rng.choice(list(comings))
            layout.remove(name) if name in layout else comings[name]()


def play_turn(world: World, seed: int, turn: int) -> None:
    """Do what the game does at one moment. A move that cannot be made just now is left out."""
    rng = random.Random(seed * 1_000_003 + turn)
    for agent in world.agents:
        if agent.moved_by_game:
            agent.position = [p + v / 30 for p, v in zip(agent.position, agent.desired_velocity, strict=True)]
    while rng.random() < 0.4:
        with contextlib.suppress(NavError):
            rng.choice([give_order, change_cast, lambda world, rng: edit(world.layout, rng)])(world, rng)


def peek(world: World, rng: random.Random) -> None:
    """Ask what only one player's machine might."""
    start, goal = spot(world.layout, rng), spot(world.layout, rng)
    world.find_path(start, goal, rng.choice([0.25, 0.4]), keys=rng.choice([(), "crowbar", str(rng.random())]))
    rng.choice([world.can_see, world.walking_distance, world.hiding_spot, world.slide])(start, goal)


def saved(world: World) -> bytes:
    world.save(file := io.BytesIO())
    return file.getvalue()


def with_lasting(data: bytes, change) -> bytes:
    """Return a saved game whose lasting state a function has changed in place."""
    lasting, working = unsealed(io.BytesIO(data))
    change(state := unpack(lasting))
    return sealed(Packed(pack(state), working))


def as_of_another_release(data: bytes) -> bytes:
    """Return a saved game whose working state this release cannot read."""
    lasting = unpack(unsealed(io.BytesIO(data)).lasting)
    return sealed(Packed(pack(lasting | {"signature": "another"}), b"whatever that release wrote"))


def seen(world: World) -> list:
    """Return all that a game can see of a world's agents, by other means than its checksum."""
    agents = [
        (
            *(each.id, each.position, each.heading, each.velocity, each.has_floor, each.activity),
            *(each.route.points.tolist(), each.room and each.room.name, each.crossing and each.crossing.progress),
        )
        for each in world.agents
    ]
    doors = [world.layout[name].is_open for name in ("hatch", "gate") if name in world.layout]
    return [world.time, agents, [(each.id, each.position) for each in world.bodies], doors]


def listen(world: World, heard: list | None = None) -> list:
    """Return a list to which the world's events are added, as plain values."""
    heard = [] if heard is None else heard

    def note(event: Event) -> None:
        other = getattr(event.other, "link", event.other)
        named = getattr(other, "name", None) or getattr(other, "id", other)
        heard.append(
            (world.tick, event.kind.name, getattr(event.agent, "id", 0), event.order and event.order.outcome, named)
        )

    for kind in EventKind:
        world.on(kind, note)
    return heard
