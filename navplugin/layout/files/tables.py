"""Reads rows of numbers from CSV, as programs write it and as spreadsheets save it again."""

import csv
import itertools
import re
from array import array
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from navplugin.errors import MAX_MAGNITUDE, NavError, shown
from navplugin.layout.files.source import Source

DELIMITERS = ",;\t|"
MAX_PREAMBLE = 20  # lines before the header
NUMBER = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")


class Table:
    """Some named columns of a CSV file.

    Attributes:
        preamble: The cells of each line above the header.
        values: A row for each line below it, with the columns in the order in which they were asked for.
        lines: The line of each row.
    """

    def __init__(self, source: Source, columns: Sequence[str], called: str) -> None:
        self._source, self._columns, self._delimiter = source, columns, DELIMITERS[0]
        self._marks: dict[str, int] = {}  # the decimal marks that have been met, with the first line of each
        self._known: dict[str, float] = {}  # most cells repeat
        self.preamble: list[list[str]] = []
        lines = source.lines()
        header = self._find_header(lines, called)
        places = [header.index(name.lower()) for name in columns]
        values, self.lines = array("d"), array("q")
        for line, text in lines:
            cells = self._cells(line, text)
            if any(cells) and [_squeezed(cell) for cell in cells[:1]] != header[:1]:
                values.extend(self._numbers(line, cells, places, len(header)))
                self.lines.append(line)
        self.values: NDArray[np.float64] = np.array(values).reshape(-1, len(columns))

    def _find_header(self, lines: Iterator[tuple[int, str]], called: str) -> list[str]:
        above: list[tuple[int, str]] = []
        for line, text in itertools.islice(lines, MAX_PREAMBLE):
            self._delimiter = max(DELIMITERS, key=text.count)
            header = [_squeezed(cell) for cell in self._cells(line, text)]
            missing = [name for name in self._columns if name.lower() not in header]
            if not missing:
                self.preamble = [self._cells(*each) for each in above]
                return header
            if len(missing) <= len(self._columns) / 2:
                raise self._source.error(line, f"the header has no column {missing[0]}")
            above.append((line, text))
        cause = f"this is not {called}, which has a header with the columns {', '.join(self._columns)}"
        raise self._source.error(above[0][0], cause)

    def _cells(self, line: int, text: str) -> list[str]:
        """Return a line's cells, without any empty ones at its end."""
        try:
            quoted = '"' in text and csv.reader([text], delimiter=self._delimiter, skipinitialspace=True)
            cells = next(quoted) if quoted else text.split(self._delimiter)
        except csv.Error as error:
            raise self._source.error(line, f"this is not valid CSV: {error}") from None
        while cells and not cells[-1].strip():
            cells.pop()
        return cells

    def _numbers(self, line: int, cells: list[str], places: list[int], width: int) -> list[float]:
        if not max(places) < len(cells) <= width:
            hint = "; with decimal commas, put semicolons between them" * (
                len(cells) > width and self._delimiter == ","
            )
            raise self._source.error(line, f"this row has {len(cells)} values, but the header has {width}{hint}")
        for name, place in zip(self._columns, places, strict=True):
            if cells[place] not in self._known:
                with self._source.at(line):
                    self._known[cells[place]] = self._number(line, name, cells[place])
        return [self._known[cells[place]] for place in places]

    def _number(self, line: int, name: str, cell: str) -> float:
        text = cell.strip().replace("\N{MINUS SIGN}", "-")
        plain = text.replace(",", ".")
        if not NUMBER.fullmatch(plain) or abs(float(plain)) > MAX_MAGNITUDE:
            hint = " with no thousands separators" * bool(re.search(r"\d[\s.,']\d{3}\b", text))
            raise NavError(f"{name} must be a plain number{hint}, not {shown(cell)}")
        for mark, other in (".,", ",."):
            if mark in text:
                self._marks.setdefault(mark, line)
                if other in self._marks:  # then one of the two may well separate thousands
                    raise NavError(
                        f"{name} is {shown(cell)}, but line {self._marks[other]} has {other!r} as its decimal mark;"
                        " use the same throughout, and no thousands separators"
                    )
        return float(plain)


def _squeezed(cell: str) -> str:
    """Return a column's name without case, spaces or underscores."""
    return re.sub(r"[\s_]+", "", cell).lower()
