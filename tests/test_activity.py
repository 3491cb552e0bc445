"""Why an agent is not moving, for each way of standing; and the search delay, set during play."""

import itertools
import math
import random

import pytest

from navplugin import Activity, Layout, NavError, Outcome, Settings, World

TICK = 1 / 30


def box(left, bottom, right, top):
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def hall():
    layout = Layout()
    layout.add_corridor("hall", [(0, 0), (12, 0)], width=1.3)
    return layout


def decks():
    layout = Layout()
    layout.add_room("low", box(0, 0, 8, 8))
    layout.add_room("high", box(0, 0, 8, 8), z=4)
    layout.add_link("lift", (6, 4, 0), (6, 4, 4), duration=2)
    return layout


def stories(world, seconds):
    """Step a world, and return each agent's spells: an activity, its cause and how many ticks it lasted."""
    told = {agent: [] for agent in world.agents}
    for _ in range(round(seconds / TICK)):
        world.step(TICK)
        for agent, story in told.items():
            story.append((agent.activity, agent.waiting_for))
    return {agent: [(*key, len(list(run))) for key, run in itertools.groupby(story)] for agent, story in told.items()}


def story_of(world, agent, seconds):
    return [spell[:2] for spell in stories(world, seconds)[agent]]


def test_a_walk_is_a_search_then_a_move_then_idle(scene):
    _, (agent,) = scene("A.....1", settings=Settings(search_delay=0.5))
    assert agent.activity is Activity.IDLE
    agent.go_to(scene["1"])
    assert agent.activity is Activity.SEARCHING
    assert story_of(scene.world, agent, 4) == [
        (Activity.SEARCHING, None),
        (Activity.MOVING, None),
        (Activity.IDLE, None),
    ]


def test_an_agent_that_walks_its_old_route_during_a_search_is_moving(scene):
    world, (agent,) = scene("A....1......a")
    scene.run(0.3)
    world.search_delay = 1
    agent.go_to(scene["1"])
    assert story_of(world, agent, 1.1) == [(Activity.MOVING, None)]


def test_no_route_holds_steady_while_another_door_flaps():
    layout = hall()
    layout.add_door("shut", (6, -1), (6, 1)).close()
    flap = layout.add_door("flap", (10, -1), (10, 1))
    world = World(layout, Settings(search_delay=0.2))
    agent = world.add_agent((1, 0))
    agent.go_to((8, 0), patience=math.inf)
    assert story_of(world, agent, 1) == [(Activity.SEARCHING, None), (Activity.NO_ROUTE, None)]
    for _ in range(4):
        (flap.close if flap.is_open else flap.open)()
        assert story_of(world, agent, 0.3) == [(Activity.NO_ROUTE, None)]


def test_a_door_that_shuts_ahead_leaves_no_route():
    world = World(layout := hall())
    door, agent = layout.add_door("door", (6, -1), (6, 1)), world.add_agent((1, 0))
    agent.go_to((11, 0))
    story_of(world, agent, 0.5)
    door.close()
    assert story_of(world, agent, 4) == [(Activity.MOVING, None), (Activity.NO_ROUTE, None)]


def test_opening_a_door_names_it():
    world = World(layout := hall())
    door = layout.add_door("door", (6, -1), (6, 1), keys=["red"], open_time=1)
    door.close()
    agent = world.add_agent((1, 0), keys=["red"])
    agent.go_to((11, 0))
    assert story_of(world, agent, 3.5) == [
        (Activity.MOVING, None),
        (Activity.OPENING_DOOR, door),
        (Activity.MOVING, None),
    ]


def test_turning_on_the_spot_is_told_apart(scene):
    _, (agent,) = scene("a . . . A", turn_rate=90)
    assert story_of(scene.world, agent, 2.5) == [(Activity.TURNING, None), (Activity.MOVING, None)]


def test_a_slow_start_is_moving(scene):
    _, (agent,) = scene("A.......a", acceleration=0.2)
    assert story_of(scene.world, agent, 3) == [(Activity.MOVING, None)]


@pytest.mark.parametrize("kind", ["body", "stranger"])
def test_a_blocker_is_named_until_the_order_ends(kind):
    world = World(hall())
    blocker = world.add_body((7, 0)) if kind == "body" else world.add_agent((7, 0), team="others")
    agent = world.add_agent((1, 0))
    order = agent.go_to((11, 0), patience=3)
    assert story_of(world, agent, 8) == [(Activity.MOVING, None), (Activity.BLOCKED, blocker), (Activity.IDLE, None)]
    assert order.outcome is Outcome.BLOCKED


def test_a_removed_blocker_is_not_named():
    world = World(hall())
    blocker, agent = world.add_body((4, 0)), world.add_agent((1, 0))
    agent.go_to((11, 0))
    story_of(world, agent, 3)
    assert agent.waiting_for is blocker
    blocker.remove()
    assert agent.waiting_for is None
    assert story_of(world, agent, 2)[-1] == (Activity.MOVING, None)


def test_one_behind_a_team_mate_that_opens_a_door_waits_for_it():
    world = World(layout := hall())
    layout.add_door("door", (6, -1), (6, 1), keys=["red"], open_time=4).close()
    first, second = (world.add_agent((x, 0), keys=["red"]) for x in (3, 2))
    first.go_to((11, 0))
    second.go_to((9, 0))
    story_of(world, second, 3)
    assert (second.activity, second.waiting_for) == (Activity.WAITING, first)


def test_one_of_two_queues_at_a_passage_for_the_other(scene):
    world, (first, second) = scene("""
        ....########....
        ....########....
        bA............Ba
        ....########....
        ....########....
    """)
    told = stories(world, 14)
    queued = [(agent, cause) for agent in told for activity, cause, _ in told[agent] if activity is Activity.QUEUING]
    assert queued in ([(first, second)], [(second, first)])


def test_an_idler_makes_way_for_the_walker_and_is_then_idle_again(scene):
    _, (walker, idler) = scene("""
        #####.#####
        A....B....a
    """)
    story = story_of(scene.world, idler, 12)
    assert (Activity.MAKING_WAY, walker) in story
    assert {activity for activity, _ in story} <= {Activity.IDLE, Activity.MAKING_WAY, Activity.MOVING}
    assert story[0] == story[-1] == (Activity.IDLE, None)


def test_one_queues_for_a_link_while_another_is_on_it():
    world = World(layout := decks())
    first, second = world.add_agent((5, 4)), world.add_agent((3, 4))
    first.go_to((1, 1, 4))
    second.go_to((1, 7, 4))
    story_of(world, first, 1)
    assert (first.activity, first.waiting_for) == (Activity.ON_LINK, None)
    assert (second.activity, second.waiting_for) == (Activity.QUEUING, layout["lift"])


def test_a_rider_names_whoever_keeps_it_from_getting_off():
    world = World(decks())
    agent, body = world.add_agent((5, 4)), world.add_body((6, 4, 4))
    agent.go_to((1, 1, 4))
    assert (Activity.ON_LINK, body) in story_of(world, agent, 4)


def test_a_pack_is_at_its_target_or_waits_for_those_who_are(scene):
    world, pack = scene("ABC......1")
    prey = world.add_body(scene["1"])
    for agent in pack:
        agent.chase(prey)
    assert pack[0].activity is Activity.SEARCHING
    scene.run(6)
    assert [(each.activity, each.waiting_for) for each in pack] == [
        (Activity.WAITING, pack[1]),
        (Activity.WAITING, pack[2]),
        (Activity.AT_TARGET, None),
    ]


def test_a_chaser_that_is_as_near_as_walls_allow_has_no_route(scene):
    world, (agent,) = scene("A...#.1")
    agent.chase(world.add_body(scene["1"]))
    assert story_of(world, agent, 4)[-2:] == [(Activity.MOVING, None), (Activity.NO_ROUTE, None)]


def test_an_agent_whose_floor_is_gone_says_so():
    world = World(layout := hall())
    agent = world.add_agent((5, 0))
    layout.remove("hall")
    assert story_of(world, agent, 1) == [(Activity.NO_FLOOR, None)]


def test_an_agent_with_no_way_out_of_an_obstacle_is_stuck():
    world = World(layout := hall())
    agent = world.add_agent((5, 0))
    layout.add_obstacle("rubble", box(-1, -2, 13, 2))
    assert story_of(world, agent, 1) == [(Activity.STUCK, None)]


def test_an_agent_under_a_dropped_crate_is_moving_from_the_first_frame():
    world = World(layout := hall())
    agent = world.add_agent((5, 0))
    story_of(world, agent, 1)
    layout.add_obstacle("crate", box(4, -1, 6, 1))
    world.step(0.001)
    assert agent.activity is Activity.MOVING
    assert story_of(world, agent, 2) == [(Activity.MOVING, None), (Activity.IDLE, None)]


def test_a_paused_agent_says_so_and_blocks_its_team(scene):
    _, (walker, paused) = scene("A...B....a")
    paused.pause()
    assert story_of(scene.world, walker, 3) == [(Activity.MOVING, None), (Activity.BLOCKED, paused)]
    assert paused.activity is Activity.PAUSED
    walker.pause()
    assert (walker.activity, walker.waiting_for) == (Activity.PAUSED, None)


def test_a_patrol_rests_at_its_posts(scene):
    _, (agent,) = scene("A..1...2")
    agent.patrol([scene["1"], scene["2"]], wait=1)
    assert agent.activity is Activity.SEARCHING
    assert story_of(scene.world, agent, 4) == [(Activity.MOVING, None), (Activity.RESTING, None)] * 2


def test_one_that_flees_rests_when_safe_and_a_follower_is_at_its_target(scene):
    world, (timid, loyal) = scene("......A.1.......B")
    player = world.add_body(scene["1"])
    timid.flee(player, distance=4)
    loyal.follow(player)
    told = stories(world, 5)
    assert [spell[0] for spell in told[timid]] == [Activity.MOVING, Activity.RESTING]
    assert [spell[0] for spell in told[loyal]] == [Activity.MOVING, Activity.AT_TARGET]


def test_a_partial_walk_ends_with_no_route(scene):
    _, (agent,) = scene("A...#.1")
    agent.go_to(scene["1"], partial=True)
    assert story_of(scene.world, agent, 4) == [(Activity.MOVING, None), (Activity.NO_ROUTE, None)]


def test_a_push_interrupts_a_walk(scene):
    _, (agent,) = scene("...A......a")
    scene.run(0.3)
    agent.push((-2, 0), duration=0.5)
    assert story_of(scene.world, agent, 1.5) == [(Activity.PUSHED, None), (Activity.MOVING, None)]


def test_an_agent_that_the_game_moves_is_stuck_only_while_the_game_does_not(scene):
    world, (agent,) = scene("A.........a", moved_by_game=True)
    assert story_of(world, agent, 3) == [(Activity.MOVING, None), (Activity.STUCK, None)]
    seen = []
    while agent.order and len(seen) < 300:
        agent.position = [at + speed * TICK for at, speed in zip(agent.position, agent.desired_velocity, strict=True)]
        world.step(TICK)
        seen.append(agent.activity)
    assert [activity for activity, _ in itertools.groupby(seen)] == [Activity.STUCK, Activity.MOVING, Activity.IDLE]


def test_a_removed_agent_has_no_activity(scene):
    _, (agent,) = scene("A..")
    agent.remove()
    with pytest.raises(NavError, match="removed"):
        _ = agent.activity


def two_crowds(seed):
    layout, rng = Layout(), random.Random(seed)
    layout.add_room("west", box(0, 0, 10, 10))
    layout.add_room("east", box(12, 0, 22, 10))
    layout.add_corridor("neck", [(10, 5), (12, 5)], width=1.4)
    world = World(layout, Settings(seed=seed))
    for x, y in itertools.product((2, 4, 18, 20), range(2, 9)):
        world.add_agent((x, y), speed=rng.uniform(2, 4)).go_to((22 - x, y))
    return world


@pytest.mark.parametrize("seed", range(2))
def test_in_a_jam_reasons_rarely_blink_and_asking_changes_nothing(seed):
    world, twin = two_crowds(seed), two_crowds(seed)
    told = stories(world, 30).values()
    spells = [
        [(key, sum(each[2] for each in run)) for key, run in itertools.groupby(story, lambda s: s[0])] for story in told
    ]
    blinks = sum(
        a[0] is c[0] and b[1] <= 5 for each in spells for a, b, c in zip(each, each[1:], each[2:], strict=False)
    )
    seen = {activity for each in spells for activity, _ in each}
    assert Activity.QUEUING in seen
    assert not seen & {Activity.STUCK, Activity.BLOCKED, Activity.NO_ROUTE, Activity.TURNING}
    assert blinks <= len(told) / 2  # one in an agent's minute
    for _ in range(round(30 / TICK)):
        twin.step(TICK)
    assert [each.position for each in world.agents] == [each.position for each in twin.agents]


@pytest.mark.parametrize("lockstep", [False, True])
def test_a_new_search_delay_holds_for_a_search_under_way(scene, lockstep):
    world, (agent,) = scene("A........a", settings=Settings(search_delay=1, lockstep=lockstep))
    scene.run(0.5)
    world.search_delay = 60
    assert story_of(world, agent, 2) == [(Activity.SEARCHING, None)]
    world.search_delay = 0
    assert story_of(world, agent, 0.2) == [(Activity.MOVING, None)]
    assert world.search_delay == world.settings.search_delay == 0


@pytest.mark.parametrize("delay", [-1, math.nan, math.inf, "1", None])
def test_a_bad_search_delay_is_refused(scene, delay):
    world, _ = scene("A", settings=Settings(search_delay=2))
    with pytest.raises(NavError, match="search_delay"):
        world.search_delay = delay
    assert world.search_delay == 2
