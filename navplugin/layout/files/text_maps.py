"""Reads maps that have a character for each tile: plain drawings, and Moving AI's."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from navplugin.errors import NavError, hint, shown
from navplugin.layout.files.limits import MAX_TILES, check_limit
from navplugin.layout.files.source import Source
from navplugin.layout.files.tile_floors import MapOptions, Walkable, tile_layout
from navplugin.layout.store import MAX_SPAN, PartStore

Row = tuple[int, str]  # a line's number, and its text

WALL = "#"
MOVING_AI_OPEN, MOVING_AI_BLOCKED = ".GS", "@OTW"  # ground and swamp; out of bounds, trees and water
MOVING_AI_HEADER = ("type", "height", "width", "map")


class Legend(NamedTuple):
    """The characters that block, and those that are floor. None stands for all others."""

    blocked: str
    floor: str | None


def read_text_map(source: Source, options: MapOptions) -> PartStore:
    """Return the layout of a drawing."""
    walls = WALL if options.blocking is None else "".join(options.blocking)
    rows = _drawn_rows(source, _width_of(source, walls))
    if options.blocking is None and WALL not in source.text and source.text.replace(".", "").strip():
        raise source.error(
            rows[0][0],
            f"this is no format that navplugin knows, and as a text map it has no {WALL!r} for a wall;"
            " if it is one, give the characters that block as `blocking`",
        )
    return _layout(walkable_rows(source, rows, Legend(walls, None)), options)


def read_moving_ai(source: Source, options: MapOptions) -> PartStore:
    """Return the layout of a Moving AI map."""
    lines = source.lines()
    last, height, width = _read_header(source, lines)
    rows = [(line, row.strip()) for line, row in itertools.islice(lines, height + 1)]
    if len(rows) != height:
        count = f"only {len(rows)}" if len(rows) < height else "more"
        raise source.error(rows[-1][0] if rows else last, f"the header says {height} rows, but there are {count}")
    legend = Legend(MOVING_AI_BLOCKED, MOVING_AI_OPEN)
    if options.blocking is not None:
        legend = Legend("".join(options.blocking), None)
    return _layout(walkable_rows(source, rows, legend, width), options)


def walkable_rows(source: Source, rows: list[Row], legend: Legend, width: int | None = None) -> Walkable:
    """Return which tiles are floor. Without a `width`, the rows must be as long as most of them are."""
    if not rows:
        raise NavError("the map has no rows")
    width = width or int(np.bincount([min(len(row), MAX_SPAN + 1) for _, row in rows]).argmax())
    with source.at(rows[0][0]):
        check_limit("tiles in a row", width, MAX_SPAN)
        check_limit("tiles", width * len(rows), MAX_TILES)
    known = legend.floor and legend.floor + legend.blocked
    stray = re.compile(f"[^{re.escape(known)}]" if known else r"[\x00-\x1f]")
    for line, row in rows:
        if found := stray.search(row):
            advice = f"floor is one of {legend.floor} and a wall one of {legend.blocked}" if known else "use spaces"
            raise source.error(line, f"{found[0]!r}, in column {found.start() + 1}, is not a tile; {advice}")
        if len(row) != width:
            raise source.error(line, f"this row has {len(row)} tiles, but the map is {width} wide")
    marks = np.frombuffer("".join(row for _, row in rows).encode("utf-32-le"), "<u4").reshape(-1, width)
    return np.isin(marks, [ord(mark) for mark in legend.blocked], invert=True)


def _width_of(source: Source, walls: str) -> int:
    """Return a drawing's width. Spaces that end every row are floor, unless the drawing is complete without them."""
    rows = [row for _, row in _limited(source, source.lines())]
    inked = max(len(row.rstrip()) for row in rows)
    lines = [row[:inked] for row in source.text.split("\n") if len(row) >= inked]
    floor = set().union(*lines) - set(walls)
    left, right = ({row[end] for row in lines} for end in (0, -1))
    is_complete = floor and (" " not in floor or (right <= set(walls) and left != {" "}))
    return inked if is_complete else max(inked, min(map(len, rows)))


def _drawn_rows(source: Source, width: int) -> list[Row]:
    """Return a drawing's rows. A line of spaces is one if it is as wide as the rest."""
    lines = source.text.split("\n")
    drawn = ((line, row[:width]) for line, row in enumerate(lines, 1) if len(row) >= width or row.strip())
    rows = _limited(source, drawn)
    numbers = [line for line, _ in rows]
    is_double_spaced = numbers == list(range(numbers[0], len(lines) - 1, 2))
    is_even = all(len(row) == width for _, row in rows)  # or else that is the fault to report
    if is_even and not is_double_spaced and any(" " in row for _, row in rows):
        for line, following in itertools.pairwise(numbers):
            if following > line + 1:  # many editors strip the spaces from a line that has nothing else
                raise source.error(
                    line + 1, f"this blank line may be a row of floor; give it {width} tiles, or take it out"
                )
    return rows


def _limited(source: Source, lines: Iterable[Row]) -> list[Row]:
    rows = list(itertools.islice(lines, MAX_SPAN + 1))
    with source.at(rows[-1][0]):
        check_limit("rows", len(rows), MAX_SPAN)
    return rows


def _read_header(source: Source, lines: Iterator[Row]) -> tuple[int, int, int]:
    """Return the header's last line, and the height and width that it gives."""
    sizes, line = {}, 1
    for line, text in itertools.islice(lines, len(MOVING_AI_HEADER)):
        word, *rest = text.lower().split(maxsplit=1)
        value = "".join(rest).strip()
        with source.at(line):
            if word not in MOVING_AI_HEADER:
                meant = hint(word[:20], MOVING_AI_HEADER)
                raise NavError(f"the header has the lines type, height, width and map, not {shown(text)}{meant}")
            if word in ("height", "width"):
                if not re.fullmatch(r"[0-9]{1,9}", value) or not 0 < int(value) <= MAX_SPAN:
                    raise NavError(f"the {word} must be a whole number from 1 to {MAX_SPAN:,}, not {shown(value)}")
                sizes[word] = int(value)
            elif word == "map" and len(sizes) == 2:
                check_limit("tiles", sizes["height"] * sizes["width"], MAX_TILES)
                return line, sizes["height"], sizes["width"]
    raise source.error(line, "the header must give the height and the width, and end in a line that says `map`")


def _layout(walkable: Walkable, options: MapOptions) -> PartStore:
    size = options.tile_size or 1.0
    return tile_layout(walkable[::-1] if options.flip_y else walkable, (size, size), (0, 0, 0), options.cell_size)
