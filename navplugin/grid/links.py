"""A grid's links as kernels read them: a packed row for each way along each."""

import struct
import weakref
from collections.abc import Iterable

from navplugin.errors import MAX_MAGNITUDE
from navplugin.grid.chunks import packed
from navplugin.grid.doors import MAX_KEY_SETS
from navplugin.layout.parts import Link, admits, is_in_service

LINK_ROW = struct.Struct("17d")  # the kernels' LinkLine
NO_GATES = ((0.0,) * 4,) * 2

LinkUser = tuple[frozenset[str], float]  # an agent's keys and height


class LinkTable:
    """Links by number, from 1. A link keeps its number, and no other ever gets it."""

    def __init__(self) -> None:
        self.present: dict[int, Link] = {}
        self.numbers: weakref.WeakKeyDictionary[Link, int] = weakref.WeakKeyDictionary()  # also of removed ones
        self.last = 0
        self._rows: dict[LinkUser, dict[int, bytes]] = {}  # each by number
        self._joined: dict[LinkUser, bytes] = {}

    def note(self, link: Link, is_present: bool) -> None:
        """Note that a link has been added, removed, enabled or disabled."""
        self.last += link not in self.numbers
        number = self.numbers.setdefault(link, self.last)
        if is_present:
            self.present[number] = link
        else:
            del self.present[number]
        self._joined.clear()
        for user, rows in self._rows.items():
            if is_present:
                rows[number] = _rows_of(link, number, user)
            else:
                del rows[number]

    def renumber(self, numbers: dict[Link, int], last: int) -> None:
        """Give links the numbers that they had in a saved game."""
        self.present = {numbers[link]: link for link in self.present.values()}
        self.numbers, self.last, self._rows, self._joined = weakref.WeakKeyDictionary(numbers), last, {}, {}

    def rows_for(self, user: LinkUser) -> bytes:
        """Return the ways that an agent may use."""
        if user not in self._joined:
            if user not in self._rows:
                if len(self._rows) >= MAX_KEY_SETS:
                    self._rows, self._joined = {}, {}
                known = next(iter(self._rows.values()), {})  # a link's rows are the same for all whom it admits
                self._rows[user] = {n: _rows_of(link, n, user, known.get(n)) for n, link in self.present.items()}
            self._joined[user] = b"".join(map(self._rows[user].__getitem__, sorted(self.present)))
        return self._joined[user]

    def with_enabled(self, rows: bytes, links: Iterable[Link], user: LinkUser) -> bytes:
        """Return some rows, and after them any that they lack of these links, whether or not those are enabled."""
        wanted = {self.numbers.get(link, 0) for link in links} & self.present.keys()
        lacking = sorted(wanted - {int(row[7]) for row in LINK_ROW.iter_unpack(rows)}) if wanted else []
        return rows + b"".join(_ways_of(self.present[n], n) for n in lacking if admits(self.present[n], *user))


def _rows_of(link: Link, number: int, user: LinkUser, known: bytes | None = None) -> bytes:
    return (known or _ways_of(link, number)) if is_in_service(link) and admits(link, *user) else b""


def _ways_of(link: Link, number: int) -> bytes:
    start, end = link.start, link.end
    widest = MAX_MAGNITUDE if link.max_radius is None else link.max_radius
    way_in, way_out = getattr(link, "gates", NO_GATES)  # a lift's
    ways = [
        (*start, *end, link.duration, number, widest, *way_in, *way_out),
        (*end, *start, link.duration, -number, widest, *way_out, *way_in),
    ]
    return packed(ways[: 1 + link.two_way])
