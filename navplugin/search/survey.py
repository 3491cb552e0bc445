"""Measures the distances from landmarks, in slices, once a mesh has been searched enough for that to pay.

Each landmark is the pivot furthest from those before it, in the component that has the most pivots.
"""

from typing import Final

from navplugin.native.dialect import (
    NULL,
    Array,
    Long,
    Ref,
    Short,
    Single,
    allocate,
    blank,
    free,
    kernel,
    ref,
    struct,
    to_int,
)
from navplugin.native.geometry import Vec
from navplugin.search.astar import advance_search
from navplugin.search.components import component_of, find_components
from navplugin.search.graph import LANDMARKS, Mesh, Mooring, Pivot, in_columns, pivot_at, point_in
from navplugin.search.labels import Search, Terminus, begin_search, end_search, enter_frontier
from navplugin.search.landmarks import MAX_STEPS

# A level that has just been loaded is measured early and at one go, if it is not large: like building its mesh, that
# is paid once. Any other mesh may soon be edited away, so it waits until searches have cost what the measuring will.
PROMPT_PIVOTS: Final = 8192  # the most that count as not large
PROMPT_WORK: Final = 150_000  # and the most work that is done so, some 50 ms
PROMPT_SHARE: Final = 0.125  # the work that searches do first, for each pivot
LATE_SHARE: Final = 32.0
LATE_SLICE: Final = 1000  # the most work that one question then puts into it
SURVEY_CHUNKS: Final = 0.5  # the work for each chunk that pays for counting the pivots


@struct
class Survey:
    """How far the measuring has got."""

    pivots: int  # how many the mesh has
    work: Long  # done so far
    measured: int  # searches finished. The first only finds the scale, and the first landmark
    nearest: Array[Single]  # by pivot: the distance to the nearest landmark. NULL unless it is under way
    search: Search


@kernel
def end_survey(survey: Ref[Survey]) -> None:
    """Free a survey's memory."""
    end_search(ref(survey.search))
    free(survey.nearest)
    survey.search, survey.nearest = blank(Search), NULL


@kernel
def is_prompt(mesh: Ref[Mesh], survey: Ref[Survey]) -> bool:
    """Say whether a mesh is measured early."""
    is_small = survey.pivots <= PROMPT_PIVOTS and survey.work < PROMPT_WORK
    return mesh.is_original and is_small and not mesh.view.grid.has_costs  # borders have many pivots in sight


@kernel
def is_survey_due(mesh: Ref[Mesh], survey: Ref[Survey]) -> bool:
    """Say whether there is measuring to do. Links are one-way and depend on speed, so they rule landmarks out."""
    chunks = mesh.view.grid.count
    if mesh.landmarks.are_known or mesh.hops.size > 0 or mesh.effort < SURVEY_CHUNKS * chunks:
        return False
    if not mesh.landmarks.first:
        mesh.landmarks.first = allocate(int, chunks + 1)
        for chunk in range(chunks):
            mesh.landmarks.first[chunk] = survey.pivots
            survey.pivots += mesh.pieces[chunk].joins.pivots.size
    return 0 < survey.pivots * (PROMPT_SHARE if is_prompt(mesh, survey) else LATE_SHARE) <= mesh.effort - survey.work


@kernel
def in_largest_component(mesh: Ref[Mesh]) -> Ref[Pivot]:
    """Return a pivot of the component that has the most."""
    find_components(mesh)
    counts, most = allocate(int, mesh.component_count + 1), 0
    found: Ref[Pivot] = NULL
    for chunk in range(mesh.view.grid.count):
        for index in range(mesh.pieces[chunk].joins.pivots.size):
            component = component_of(mesh, pivot_at(mesh, chunk, index).home)
            counts[component] += 1
            if counts[component] > most:
                most, found = counts[component], pivot_at(mesh, chunk, index)
    free(counts)
    return found


@kernel
def survey_from(mesh: Ref[Mesh], search: Ref[Search], pivot: Ref[Pivot]) -> None:
    """Begin a search of everything from beside a pivot."""
    p = point_in(mesh, pivot.home, Vec(pivot.at.x + 0.5 * pivot.east, pivot.at.y + 0.5 * pivot.north))
    begin_search(search, mesh, Terminus(p, Mooring(pivot.home, p), in_columns(ref(mesh.view.grid.lattice), p)), 0.0)
    search.is_survey = True
    enter_frontier(search, 0)


@kernel
def record_distances(mesh: Ref[Mesh], survey: Ref[Survey]) -> Ref[Pivot]:
    """Store what a finished search has found, and return the next landmark; or NULL if it reached none."""
    labels, landmarks, furthest = ref(survey.search.labels), ref(mesh.landmarks), 0.0
    found: Ref[Pivot] = NULL
    for number in range(1, labels.size):
        label = ref(labels.items[number])
        row, distance = landmarks.first[label.chunk] + label.index, label.distance
        if survey.measured > 0:
            landmarks.steps[LANDMARKS * row + survey.measured - 1] = to_int(min(distance / landmarks.step, MAX_STEPS))
        survey.nearest[row] = min(distance, survey.nearest[row]) if survey.measured > 1 else distance
        if survey.nearest[row] >= furthest:
            found, furthest = label.pivot, survey.nearest[row]
    if survey.measured == 0:
        landmarks.step = (2 * furthest + 1) / MAX_STEPS
    return found


@kernel
def advance_survey(mesh: Ref[Mesh], survey: Ref[Survey], budget: int) -> int:
    """Measure on, if that is due, and return what is left of the budget."""
    if not is_survey_due(mesh, survey):
        return budget
    if not survey.nearest:
        survey.nearest = allocate(Single, survey.pivots)
        mesh.landmarks.steps = allocate(Short, LANDMARKS * survey.pivots)
        survey_from(mesh, ref(survey.search), in_largest_component(mesh))
    share = min(budget, PROMPT_WORK - to_int(survey.work) if is_prompt(mesh, survey) else LATE_SLICE)
    kept, budget = budget - share, share
    while budget > 0:
        budget = advance_search(ref(survey.search), budget)
        if survey.search.frontier.size == 0:
            landmark = record_distances(mesh, survey)
            survey.measured += 1
            if survey.measured > LANDMARKS or not landmark:
                mesh.landmarks.are_known = True
                end_survey(survey)
                break
            survey_from(mesh, ref(survey.search), landmark)
    survey.work += share - budget
    return budget + kept
