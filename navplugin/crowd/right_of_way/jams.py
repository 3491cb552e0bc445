"""Jam detection, for perimeter control: a jam counts as a passage, and is gated so that it drains."""

from typing import Final

from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.crowd import Crowd, agent_at, same_deck
from navplugin.crowd.state.kinds import AGENT, GOING
from navplugin.crowd.state.rank import age_of
from navplugin.grid.raycast import sees
from navplugin.native.buckets import Buckets, file_point, find_in, reset_buckets
from navplugin.native.dialect import List, Ref, kernel, ref, struct
from navplugin.native.geometry import TINY, Point, box_around, span

JAM_SECONDS: Final = 6.0  # a jam is where those who have got no nearer for this long,
JAM_COUNT: Final = 4.0  # this many and as many as the rest,
JAM_SPREAD: Final = 5.0  # stand within this many radii of the widest agent;
JAM_REACH: Final = 7.0  # and it reaches this far round them


@struct
class Jams:
    """Those who are in the midst of a jam."""

    rows: Buckets
    near: List[int]


@kernel
def is_starved(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent has long been held up."""
    is_going = agent.kind == AGENT and agent.task == GOING and not agent.passage.is_gated
    return is_going and crowd.now - agent.progress.gained_at > JAM_SECONDS


@kernel
def find_jams(crowd: Ref[Crowd], jams: Ref[Jams]) -> None:
    """File each agent that is in the midst of a jam."""
    near, reach = ref(jams.near), JAM_SPREAD * crowd.widest_agent
    reset_buckets(ref(jams.rows), 2 * JAM_REACH * crowd.widest_agent + TINY, crowd.rows.size)
    for row in range(crowd.rows.size):
        agent, starved, others = agent_at(crowd, row), 0, 0
        near.size = 0
        if is_starved(crowd, agent):
            find_in(ref(crowd.near), box_around(agent.here, agent.here, reach), near)
        for index in range(near.size):
            other = agent_at(crowd, near.items[index])
            if span(other.here, agent.here) < reach and same_deck(crowd, other.here, agent.here):
                if is_starved(crowd, other):
                    starved += 1
                else:
                    others += 1
        if starved >= max(JAM_COUNT, others):
            file_point(ref(jams.rows), row, agent.here)


@kernel
def jam_age_at(crowd: Ref[Crowd], jams: Ref[Jams], p: Point) -> float:
    """Return the age of the oldest order in a jam at a point, or -1 if there is no jam."""
    reach, age, jams.near.size = JAM_REACH * crowd.widest_agent, -1.0, 0
    if jams.rows.filed.size > 0:
        find_in(ref(jams.rows), box_around(p, p, reach), ref(jams.near))
    for index in range(jams.near.size):
        other = agent_at(crowd, jams.near.items[index])
        is_near = span(other.here, p) < reach and same_deck(crowd, other.here, p)
        if age_of(other, crowd.now) > age and is_near and sees(crowd.views.items[0], other.here, p, reach / 50):
            age = age_of(other, crowd.now)
    return age
