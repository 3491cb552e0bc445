"""Squares of chunks, by which a snapshot owns them. Snapshots share districts, so few are looked at after an edit."""

from typing import Any, Final

from navplugin.grid.building import OwnedChunk
from navplugin.grid.columns import chunk_key
from navplugin.grid.traits import Traits, both_traits, no_traits
from navplugin.native.dialect import Long, direct, kernel

DISTRICT: Final = 8  # chunks along the side of one


@kernel
def district_key(across: int, up: int) -> Long:
    """Return one number for the district that holds a chunk."""
    return chunk_key(across // DISTRICT, up // DISTRICT)


@kernel
def slot_in_district(across: int, up: int) -> int:
    """Return a chunk's place in its district."""
    return across % DISTRICT * DISTRICT + up % DISTRICT


class District:
    """Its maker fills in `chunks` and calls `sum_up`. After that it never changes."""

    chunks: list[Any]  # by slot, with None where there is no floor
    traits: Traits

    @direct
    def sum_up(self) -> bool:
        """Work out its traits, and say whether it has any chunks."""
        chunk: OwnedChunk
        self.traits, has_any = no_traits(), False
        for chunk in self.chunks:
            if chunk is not None:
                self.traits, has_any = both_traits(self.traits, chunk.data.traits), True
        return has_any


@direct
def chunks_in_district(districts: dict[int, District], key: Long) -> list[Any]:
    """Return the slots of a district, which are all empty if there is none."""
    if key not in districts:
        return [None] * (DISTRICT * DISTRICT)
    district: District = districts[key]
    return district.chunks
