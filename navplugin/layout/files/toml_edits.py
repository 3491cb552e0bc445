"""Changes values in tomlkit's tables, so that the comments beside them and within them stay."""

import difflib
from typing import Any

import tomlkit
from tomlkit.items import Array, InlineTable

from navplugin.layout.files.writing import described, line_of, lines_of, spelled
from navplugin.layout.parts import Part


def apply_changes(table: Any, changes: dict[str, Any]) -> None:
    """Set some keys of a table, and remove those whose value is None. A removed key's comment stays as a line."""
    for key, value in changes.items():
        old = table.item(key) if key in table else None
        if value is None:
            if old is not None:
                del table[key]
                if old.trivia.comment and not isinstance(table, InlineTable):
                    table.add(tomlkit.comment(old.trivia.comment[1:].strip()))
        elif isinstance(old, Array) and isinstance(value, list | tuple):
            _revise_array(old, value)
        else:
            line_end = "" if isinstance(table, InlineTable) else "\n"
            table[key] = tomlkit.parse(line_of(key, value) + line_end).item(key)


def inline_table(part: Part) -> Any:
    """Return a part as an inline table."""
    return tomlkit.value(f"{{{', '.join(lines_of(*described(part)))}}}")


def _revise_array(array: Array, values: list[Any] | tuple[Any, ...]) -> None:
    """Change only the items that differ."""
    old, new = list(map(spelled, array.unwrap())), list(map(spelled, values))
    if len(old) == len(new):
        stretches = [(index, index + 1, index, index + 1) for index in range(len(old)) if old[index] != new[index]]
    else:
        matcher = difflib.SequenceMatcher(None, old, new)
        stretches = [(a, b, c, d) for action, a, b, c, d in matcher.get_opcodes() if action != "equal"]
    for start, end, first, last in reversed(stretches):
        for index in reversed(range(start + last - first, end)):
            del array[index]
        for index, value in enumerate(values[first:last], start):
            if index >= end:
                array.insert(index, tomlkit.value(spelled(value)))
            elif isinstance(point := array[index], Array):
                _revise_array(point, value)
            else:
                array[index] = tomlkit.value(spelled(value))
