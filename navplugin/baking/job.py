"""One bake, from its options to the layout.

It is made and finished on the layout's thread. In between, `work` touches no layout and may run anywhere.
"""

import contextlib
import itertools
import warnings
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

from navplugin._kernels import CHUNK, PATCH, SAMPLE_MARGIN, STEP_HEADROOMS
from navplugin.baking.advice import Given, doubt, why_no_floor
from navplugin.baking.leaps import leap_marks, on_kept_floor
from navplugin.baking.marks import add_mark, stood
from navplugin.baking.mesh import Mesh
from navplugin.baking.patches import PatchRange, bake_patches, halo_of, patch_at
from navplugin.baking.planes import with_planes
from navplugin.baking.pruning import pruned
from navplugin.baking.spacing import FINE_SHARE, cell_size_for, is_built
from navplugin.errors import NavError, Xyz, listed, point, positive, shown
from navplugin.layout.adding import claim
from navplugin.layout.baked import LEAPS, BakedMap, Mark, Patch, PatchKey, Recipe
from navplugin.layout.layout import Layout, store_of
from navplugin.layout.memory import memory_for
from navplugin.layout.outlines import Bounds, checked_points
from navplugin.layout.parts import (
    BakedFloor,
    Corridor,
    Door,
    Part,
    bounds_of,
    called,
    kind_of,
    map_of,
    slabs_of,
    with_map,
)

DEFAULTS = {"cell_size": 0.25, "agent_height": 2.0, "max_slope": 45.0, "up": "z", "geometry": "both"}
MAX_SEEDS = 10_000
READ_SHARE = 0.1  # of the progress that is shown

_tickets = itertools.count(1)  # bakes may end out of order, and the one that saw the model last must win


class Model(Protocol):
    """Where triangles and marks come from."""

    @property
    def called(self) -> str:
        """What messages call it."""

    @property
    def is_node(self) -> bool:
        """Whether it is a game's node, and not a file."""

    @property
    def has_known_axes(self) -> bool:
        """Whether its format, or the game, has said which way is up."""

    def read(self, recipe: Recipe, within: Bounds | None) -> Generator[None, None, tuple[Mesh, list[Mark]]]:
        """Return all its marks, and at least the triangles of the nodes that reach into a box. Pause now and then."""


class Job:
    """A bake. An option of None counts as not given."""

    def __init__(
        self,
        model: Model,
        default_up: str,
        *,
        seeds: Any = None,
        name: str = "level",
        into: Layout | None = None,
        region: Any = None,
        **recipe: Any,
    ) -> None:
        if into is not None and not isinstance(into, Layout):
            raise NavError(f"into must be a Layout, not {shown(into)}")
        self._model, self._name, self._ticket = model, name, next(_tickets)
        given = {key: value for key, value in recipe.items() if value is not None}
        self._part = None if region is None else _baked_part(into, name)
        self._recipe = _recipe(given if self._part else {"up": default_up, **given}, into, self._part)
        has_scale = into is not None or "cell_size" in given or "agent_height" in given
        self._given = Given(has_scale, "up" in given or model.has_known_axes, model.is_node)
        self._layout = Layout(self._recipe.cell_size, self._recipe.agent_height) if into is None else into
        self._grid_cell = self._layout.cell_size
        self._may_refine = into is None and "cell_size" not in given
        self._seeds = None if seeds is None else _seed_marks(seeds)
        self._region: Bounds | None = None
        self._only: PatchRange | None = None
        if self._part:
            back = map_of(self._part).pose.undone()
            corners = checked_points("region", region, 2)
            is_box = len(corners) == 2
            self._region = (
                back.of_bounds(Bounds.around(corners)) if is_box else Bounds.around(list(map(back.of_xy, corners)))
            )
            self._only = PatchRange.touched_by(self._region, self._recipe)
            if self._seeds:
                self._seeds = [seed._replace(points=(back.of_point(seed.points[0]),)) for seed in self._seeds]
        else:
            claim(store_of(self._layout), "baked floor", name)
        self._patches: dict[PatchKey, Patch] = {}
        self._marks: list[Mark] = []
        self._floor: BakedMap | None = None
        self._old = map_of(self._part) if self._part else None
        self._doubt: str | None = None

    def work(self) -> Iterator[float]:
        """Read the model and bake it. Yield the share that is done, every few milliseconds where that can be."""
        recipe, only = self._recipe, self._only
        with self._blaming_the_model():
            reading = self._model.read(recipe, only and only.bounds(recipe).widened(halo_of(recipe)))
            try:
                while True:
                    yield next(reading) or 0.0
            except StopIteration as end:
                mesh, self._marks = end.value
            mesh = with_planes(mesh, recipe)
            if not only and mesh.is_empty:
                other = "collision" if recipe.geometry == "visible" else "visible"
                cure = "" if recipe.geometry == "both" else f'; try geometry="{other}"'
                raise NavError(f"it has no {recipe.geometry.replace('both', 'visible or collision')} geometry{cure}")
            baking = bake_patches(mesh, recipe, only, self._old.patches if self._old else {}, self._trodden())
            if not only:
                next(baking)  # which refuses what is beyond the limits
                self._report_doubt(mesh)
            try:
                while True:
                    yield READ_SHARE + (0.99 - READ_SHARE) * next(baking)
            except StopIteration as end:
                self._patches = end.value
            if self._old:
                self._floor = self._mended(self._old)
            else:
                if not any(patch.anchors for patch in self._patches.values()):
                    raise NavError(f"it has no floor: {why_no_floor(mesh, recipe, self._given)}")
                if self._may_refine and is_built(mesh):
                    self._grid_cell *= FINE_SHARE
                marks = [stood(mark, self._patches, recipe) for mark in self._marks]
                self._floor = self._floor_of(self._patches, [*(self._seeds or ()), *marks])

    def finish(self) -> Layout:
        """Put the result into the layout, all or nothing."""
        if self._may_refine:
            self._layout = Layout(self._grid_cell, self._recipe.agent_height)
        layout = self._layout
        with self._blaming_the_model(), layout.edit():
            if self._floor and not self._part:
                claim(store_of(layout), "baked floor", self._name)
                self._add_marks(store_of(layout).add(BakedFloor(self._name, self._floor)), ())
            else:
                self._mend()
        return layout

    def _trodden(self) -> list[Xyz]:
        """Return the points that marks and seeds say are on floor."""
        earlier = [mark for mark in self._old.marks if not mark.name] if self._old and self._seeds is None else []
        marks = (*earlier, *(self._seeds or ()), *self._marks)
        return [each for mark in marks if mark.kind in ("seed", "link") for each in mark.points]

    def _report_doubt(self, mesh: Mesh) -> None:
        """Refuse a model whose scale or up axis seems wrong, or warn if the game has had its say on that."""
        if found := doubt(mesh, self._recipe, self._given):
            self._doubt = found.reason
            if found.is_grave:
                raise NavError(found.reason)
            warnings.warn(f"{self._model.called} may be baked wrongly: {found.reason}", stacklevel=4)

    @contextlib.contextmanager
    def _blaming_the_model(self) -> Iterator[None]:
        try:
            with memory_for("it"):
                yield
        except NavError as error:
            raise NavError(f"{self._model.called} cannot be baked: {error}") from None

    def _floor_of(self, patches: Mapping[PatchKey, Patch], marks: Sequence[Mark]) -> BakedMap:
        try:
            leaps = leap_marks(patches, self._recipe, self._name.rpartition("/")[2])
            kept = pruned(patches, self._recipe, [*marks, *leaps])
            return BakedMap.of(self._recipe, kept, [*marks, *on_kept_floor(leaps, kept, self._recipe)])
        except NavError as error:
            raise NavError(f"{error}. Also, {self._doubt}" if self._doubt else error) from None

    def _mend(self) -> None:
        """Put the patches that were baked again in the place of the old ones, as the part is now."""
        part, store = self._part, store_of(self._layout)
        if not (part and self._old and self._floor and store.parts.get(part.name) is part):
            raise NavError(f"baked floor {self._name!r} has been removed from its layout")
        old = map_of(part)
        floor = self._floor if old.tables is self._old.tables else self._mended(old)  # or another bake has ended since
        keys = [key for key in {*old.patches, *floor.patches} if old.patches.get(key) != floor.patches.get(key)]
        within = self._reach_of(old, keys) if floor.extent == old.extent else None
        store.reshape(part, with_map(floor.at(old.pose)), within)
        self._add_marks(part, old.marks)

    def _mended(self, old: BakedMap) -> BakedMap:
        """Return a floor with the patches that were baked again. That takes in all of it, to prune it."""
        only, region = self._only, self._region
        assert only and region

        def is_mine(key: PatchKey) -> bool:
            return old.mended.get(key, 0) < self._ticket

        redone = set(filter(is_mine, [*filter(only.holds, old.patches), *self._patches]))
        patches = {key: patch for key, patch in old.patches.items() if key not in redone}
        patches |= {key: patch for key, patch in self._patches.items() if key in redone}
        if not any(patch.anchors for patch in patches.values()):
            raise NavError(f"it would leave baked floor {self._name!r} with no floor; remove that instead")
        seeds = [mark for mark in old.marks if not mark.name] if self._seeds is None else self._seeds
        here = {
            mark.name
            for mark in (*old.marks, *self._marks)
            if mark.name
            and region.meets(Bounds.around(mark.points))
            and is_mine(patch_at(mark.points[0], self._recipe))
        }
        marks = [mark for mark in old.marks if mark.name and mark.name not in here and mark.kind not in LEAPS]
        marks += [stood(mark, patches, self._recipe) for mark in self._marks if mark.name in here]
        floor = self._floor_of(patches, [*seeds, *marks])
        return replace(floor, mended={**old.mended, **dict.fromkeys(redone, self._ticket)})

    def _reach_of(self, baked: BakedMap, keys: Sequence[PatchKey]) -> Bounds:
        """Return bounds in the layout that hold all that changes with some patches."""
        corner = baked.extent[:2]
        changed = PatchRange(*map(int, Bounds.around(keys or [[each // PATCH for each in corner]])))
        margin = (SAMPLE_MARGIN + 1) * max(self._recipe.cell_size, self._layout.cell_size)
        if baked.pose.turn % 90:  # a chunk then looks at all patches within its bounds in the floor's own space
            margin += CHUNK * self._layout.cell_size
        box = baked.pose.of_bounds(changed.bounds(self._recipe)).widened(margin)
        seams = [each.widened(margin) for near in store_of(self._layout).near(box) for each in _seam_sources(near)]
        return Bounds.of_all([box, *filter(box.meets, seams)])

    def _add_marks(self, part: BakedFloor, former: Sequence[Mark]) -> None:
        """Bring a floor's marked parts up to date. One whose mark is unchanged stays as the game has left it."""
        layout, prefix = self._layout, part.name[: part.name.rfind("/") + 1]  # as `dock` names them
        store, baked = store_of(layout), map_of(part)
        gone, new = {*former} - {*baked.marks}, {*baked.marks} - {*former}
        for mark in former:
            old = store.parts.get(prefix + mark.name)
            if mark in gone and old and kind_of(old) == ("link" if mark.kind in LEAPS else mark.kind):
                layout.remove(old)
        for mark in baked.marks:
            if mark in new and mark.kind != "seed":
                add_mark(layout, prefix + mark.name, mark, baked.pose)
                if module := store.modules.get(part.name):
                    store.regroup(module, (*module.parts, prefix + mark.name))


def _seam_sources(part: Part) -> list[Bounds]:
    """Return the bounds of those of a part's lines whose seam depends on the baked floor anywhere along them."""
    if isinstance(part, Corridor):
        return [Bounds.around([end[:2], end[2:]]) for slab in slabs_of(part) for end in slab.ends]
    return [bounds_of(part)] if isinstance(part, Door) else []


def _baked_part(layout: Layout | None, name: str) -> BakedFloor:
    if layout is None:
        raise NavError("a region can only be baked again into the layout that has it; give that as into")
    part = layout[name]
    if not isinstance(part, BakedFloor):
        raise NavError(f"only a baked floor can be baked again, and {called(part)} is none")
    return part


def _recipe(given: Mapping[str, Any], into: Layout | None, part: BakedFloor | None) -> Recipe:
    """Return the options that were given, with those of the floor, the layout or the defaults for the rest."""
    measures = {} if into is None else {"cell_size": cell_size_for(into), "agent_height": into.headroom}
    options = {**DEFAULTS, **(map_of(part).recipe._asdict() if part else measures), **given}
    options.setdefault("max_step", positive("agent_height", options["agent_height"]) * STEP_HEADROOMS)
    options.setdefault("min_height", options["agent_height"])
    recipe = Recipe(**options).checked()
    fixed = (
        map_of(part).recipe._asdict() if part else {key: value for key, value in measures.items() if key != "cell_size"}
    )
    for key, value in fixed.items():
        if getattr(recipe, key) != value:
            whose = f"{called(part)} was baked with" if part else "the layout's headroom is"
            raise NavError(f"{key} is {shown(given[key])}, but {whose} {value!r}; leave the option out")
    return recipe


def _seed_marks(seeds: Any) -> list[Mark]:
    return [
        Mark("seed", "", (point(f"seed {index} (seeds is a list of points)", each),))
        for index, each in enumerate(listed("seeds", seeds, MAX_SEEDS))
    ]
