"""A* from the destination back to the agent, over pivots, in slices.

Every pivot that it settles keeps its distance to the destination, so the search can be aimed at another agent and
carry on from where it stopped. It is exact, and breaks ties by the pivots' numbers. So estimates, and whatever was
asked before, change only how long it takes, and never its answer.
"""

from typing import Final

from navplugin.native.dialect import Array, Ref, kernel, ref
from navplugin.native.geometry import Vec
from navplugin.native.heap import heap_pop
from navplugin.search.components import connects
from navplugin.search.ends import (
    leave_goal,
    look_from_start,
    shine_from_goal,
)
from navplugin.search.graph import (
    AT_BORDER,
    AT_CORNER,
    AT_MOUTH,
    Sight,
    is_same_region,
    region_at,
)
from navplugin.search.labels import (
    Search,
    hop_length,
    label_for,
    label_of,
    offer,
)
from navplugin.search.outlooks import outlook_from, put_away
from navplugin.search.pivots import column_moored_to, find_pivot
from navplugin.search.sight import GRAIN, HEAD_ON, WORK_BEAMS, grained

SLACK_TURN: Final = 1e-9  # square columns: a turn away from a corner by less than this is rounding
COMPONENT_WORK: Final = 2  # for each chunk: the effort after which numbering the components is likely to pay
WORK_SIGHTS: Final = 16  # trying this many sights is one unit of a budget
OVER: Final = 1  # in place of an arm, where there is no corner: the way came over a border or by a link


@kernel
def offer_bends(search: Ref[Search], number: int, came: Vec, sights: Array[Sight], count: int) -> int:
    """Offer a label's way along sights, up to the first that turns away from its corner, and return how many."""
    at, distance = search.labels.items[number].at, search.labels.items[number].distance
    for each in range(count):
        sight = ref(sights[each])
        if came.x * sight.dy - came.y * sight.dx < -SLACK_TURN:
            return each
        seen = label_for(search, sight.chunk, sight.index, Vec(at.x + sight.dx, at.y + sight.dy))
        offer(search, number, seen, distance + sight.length, sight.arm, -1)
    return count


@kernel
def walk_on(search: Ref[Search], number: int) -> int:
    """Offer a label's way to the pivots in sight, and return how many. At a corner it must bend round that."""
    label = search.labels.items[number]
    pivot, arm, came = label.pivot, 0, Vec(0.0, 0.0)
    if pivot.kind == AT_CORNER:
        before, turn = search.labels.items[label.parent].at, pivot.east * pivot.north * (2 * label.arm - 1)
        arm, came = 1 - label.arm, Vec((label.at.x - before.x) * turn, (label.at.y - before.y) * turn)
    outlook = outlook_from(search.mesh, ref(search.eye), pivot, arm, search.is_survey)
    count = offer_bends(search, number, came, outlook.sights, outlook.onward)
    if search.is_survey:
        count += offer_bends(search, number, came, outlook.sights + outlook.onward, outlook.count - outlook.onward)
    put_away(ref(search.eye), outlook)
    return count


@kernel
def cross_border(search: Ref[Search], number: int) -> None:
    """Offer a label's way to the pivot on the other side of its border."""
    mesh, pivot = search.mesh, search.labels.items[number].pivot
    there, length = pivot.arms[0], GRAIN
    door, twin = region_at(mesh, there).door, find_pivot(mesh, there, pivot.at, -pivot.east, -pivot.north)
    if door >= 0 and door != region_at(mesh, pivot.home).door:
        length = grained(mesh.view.doors[door].open_time * search.speed * mesh.view.grid.lattice.per_cell)
    if twin >= 0:
        distance = search.labels.items[number].distance + length
        offer(search, number, label_of(search, there.chunk, twin), distance, OVER, -1)


@kernel
def offer_hops(search: Ref[Search], number: int) -> None:
    """Offer a label's way to the start of each link that ends at its pivot."""
    mesh, pivot = search.mesh, search.labels.items[number].pivot
    for each in range(mesh.hops.size):
        hop = ref(mesh.hops.items[each])
        if is_same_region(hop.landing.address, pivot.home):
            at, there = column_moored_to(mesh, hop.landing), hop.boarding.address
            if at.x == pivot.at.x and at.y == pivot.at.y:
                mouth = find_pivot(mesh, there, column_moored_to(mesh, hop.boarding), 0, 0)
                distance = search.labels.items[number].distance + grained(hop_length(search, hop))
                offer(search, number, label_of(search, there.chunk, mouth), distance, OVER, each)


@kernel
def expand(search: Ref[Search], number: int) -> int:
    """Offer a label's way to wherever it can go next, and return the work that this took."""
    pivot, arm = search.labels.items[number].pivot, search.labels.items[number].arm
    beams, sights = search.eye.work, 0
    if not pivot:
        leave_goal(search)
    elif pivot.kind == AT_CORNER or arm == OVER:
        sights = walk_on(search, number)
    elif pivot.kind == AT_BORDER:
        cross_border(search, number)
    if pivot and pivot.kind == AT_MOUTH:
        offer_hops(search, number)
    return 1 + (search.eye.work - beams) // WORK_BEAMS + sights // WORK_SIGHTS


@kernel
def is_answered(search: Ref[Search]) -> bool:
    """Say whether the search has found the best way to its start, or that there is none."""
    return search.frontier.size == 0 or search.frontier.items[0].key > search.best_distance


@kernel
def advance_search(search: Ref[Search], budget: int) -> int:
    """Settle labels until the search is answered or the budget is spent, and return what is left of it."""
    mesh = search.mesh
    while budget > 0 and not is_answered(search):
        entry = heap_pop(ref(search.frontier))
        number = entry.item
        if number < 0:
            shine_from_goal(search, -1 - number, entry.key)
            budget -= number % WORK_BEAMS == 0
            continue
        label = ref(search.labels.items[number])
        if label.to_start < 0:
            budget -= look_from_start(search, number)
        if not label.settled and label.arm != HEAD_ON:
            label.settled = True
            search.expanded += 1
            work = expand(search, number)
            budget -= work
            mesh.effort += work
            if search.may_be_cut_off and mesh.effort > COMPONENT_WORK * mesh.view.grid.count:
                search.may_be_cut_off = False
                if not connects(mesh, search.start.mooring.address, search.goal.mooring.address):
                    search.frontier.size = 0
    return budget
