"""Lets an agent that is held up plan through others, who then plan round it, recursively.

A bargain stands only if each finds a plan and the asker gains more than they lose, a senior's gain counting for
more. Otherwise everyone keeps the plan that they had.
"""

from typing import Final

from navplugin.crowd.errands import distance_along
from navplugin.crowd.footings import survey
from navplugin.crowd.lanes import lay_guide
from navplugin.crowd.plans import Former, Planning, search_plan, shortfall
from navplugin.crowd.rank import rank_of, wants_to_move
from navplugin.crowd.reservations import runs_into
from navplugin.crowd.state import (
    IDLE,
    NO_ERRAND,
    PASSING,
    SLOTS,
    Crowd,
    Mover,
    active_route,
    chance,
    mover_at,
    way_ahead,
)
from navplugin.native.dialect import Ref, append, kernel, ref, to_int
from navplugin.native.geometry import FAR, dot, span
from navplugin.route.route import distance_left

BARGAIN_SIZE: Final = 10  # the most agents that plan again in one bargain
ASKING_TOLL: Final = 1.0  # in strides, for each slot: what it costs the asker to plan through a reservation,
PASSED_ON_TOLL: Final = 4.0  # and one that it has displaced
NOTICE_SLOTS: Final = 5.0  # the asker leaves up to this many slots undisturbed, a different number each time
JUNIOR_LOSS: Final = 0.5  # how much a loss counts against the asker's gain: a junior's,
RESTING_LOSS: Final = 0.5  # that of one at rest,
FELLOW_LOSS: Final = 1.5  # that of one going the same way,
SENIOR_LOSS: Final = 2.5  # and a senior's
FELLOW_COS: Final = 0.3  # within this angle, two go the same way
BOLD_AFTER: Final = 0.5  # seconds: juniors' losses count half for an asker that has got nowhere this long, and so on
ERRAND_URGENCY: Final = 4.0  # one that is making way asks as if stalled for this many times that


@kernel
def call_displaced(crowd: Ref[Crowd], row: int, planning: Ref[Planning]) -> None:
    """Add those whom an agent has just planned through to the bargain."""
    mover, traffic = mover_at(crowd, row), ref(planning.traffic)
    for slot in range(SLOTS):
        for index in range(traffic.first[slot], traffic.first[slot + 1]):
            taken = ref(traffic.sweeps.items[index])
            is_new = taken.toll < FAR
            for party in range(planning.parties.size):
                is_new = is_new and planning.parties.items[party].row != taken.row
            if is_new and runs_into(traffic, taken, mover.plan.knots[slot], mover.plan.knots[slot + 1], 0.0):
                append(Former, ref(planning.parties), Former(taken.row, mover_at(crowd, taken.row).plan))


@kernel
def weight_of_loss(crowd: Ref[Crowd], asker: Ref[Mover], other: Ref[Mover]) -> float:
    """Return how much another's loss counts against an asker's gain."""
    if not wants_to_move(asker):
        return SENIOR_LOSS
    if rank_of(other) > rank_of(asker):
        return SENIOR_LOSS
    urgency = 1 + (crowd.now - asker.progress.moved_at) / BOLD_AFTER
    if asker.errand.kind == PASSING:
        urgency += ERRAND_URGENCY
    elif (
        wants_to_move(other)
        and asker.priority <= other.priority
        and dot(way_ahead(asker), way_ahead(other)) > FELLOW_COS
    ):
        return FELLOW_LOSS  # jumping a queue gains the team nothing
    return (JUNIOR_LOSS if wants_to_move(other) else RESTING_LOSS) / urgency


@kernel
def is_driven_in(asker: Ref[Mover], other: Ref[Mover]) -> bool:
    """Say whether an idler's new plan only takes it further along a narrow way, where it will be shut in."""
    last, room = other.plan.knots[SLOTS], asker.radius + other.radius
    if other.task != IDLE or asker.passage.samples.size == 0 or other.plan.to_go[SLOTS] < room:
        return False
    stands = span(other.plan.knots[SLOTS - 1], last) == 0
    return (
        stands
        and distance_along(active_route(asker), asker.here, last, room + asker.radius / 2)
        > distance_left(active_route(asker), asker.here) - 4 * room
    )


@kernel
def bargain(crowd: Ref[Crowd], row: int, planning: Ref[Planning], at_any_price: bool) -> bool:
    """Plan through others and have them plan again. Undo it all, and return False, unless that pays."""
    asker, parties = mover_at(crowd, row), ref(planning.parties)
    parties.size = 0
    append(Former, parties, Former(row, asker.plan))
    notice = 0 if at_any_price else to_int(chance(crowd) * NOTICE_SLOTS)
    gain, holds = 0.0, True
    done: int = 0
    while holds and done < parties.size:
        former = parties.items[done]
        mover = mover_at(crowd, former.row)
        toll = ASKING_TOLL * (0.5 + chance(crowd)) if done == 0 and not at_any_price else PASSED_ON_TOLL
        if done > 0:
            lay_guide(ref(planning.beam.ground.guide), crowd, mover)
            survey(ref(planning.beam.ground), crowd, mover)
        is_fussy, enough = toll == PASSED_ON_TOLL, FAR if done else -FAR  # for the displaced, any way out will do
        holds = search_plan(crowd, former.row, planning, toll, 0 if done else notice, is_fussy, enough)
        mover.plan.is_firm = True
        gain += (shortfall(ref(former.plan)) - shortfall(ref(mover.plan))) * (
            weight_of_loss(crowd, asker, mover) if done else 1.0
        )
        holds = holds and (done == 0 or at_any_price or not is_driven_in(asker, mover))
        call_displaced(crowd, former.row, planning)
        holds = holds and parties.size <= BARGAIN_SIZE and (at_any_price or gain > 0.1 * asker.radius)
        done += 1
    for index in range(parties.size):
        mover = mover_at(crowd, parties.items[index].row)
        if not holds:
            mover.plan = parties.items[index].plan
        elif index > 0 and wants_to_move(asker) and mover.errand.kind == NO_ERRAND:
            mover.progress.waits_for = row
        mover.plan.is_firm = False
    return holds
