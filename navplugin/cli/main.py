"""Runs a command, and turns its outcome into an exit status."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from navplugin.cli.arguments import FAILED, parse
from navplugin.cli.checks import check_layout
from navplugin.cli.levels import open_level
from navplugin.cli.phrases import counted, inventory
from navplugin.errors import NavError
from navplugin.layout.files.formats import PACKED
from navplugin.layout.files.writing import check_destination

FOUND = 1  # the exit status when `check` finds a fault, or `view` no route
INTERRUPTED = 130  # the shell's for Ctrl-C


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a part's name may be in any script
    options = parse(sys.argv[1:] if argv is None else argv)
    try:
        status = {"bake": _bake, "check": _check, "view": _view}[options.command](options)
        sys.stdout.flush()
    except NavError as error:
        print(f"navplugin: {error}", file=sys.stderr)
        return FAILED
    except KeyboardInterrupt:
        print("navplugin: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # as after `| head`; Python would otherwise complain again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    return status


def _bake(options: argparse.Namespace) -> int:
    level: Path = options.level
    output: Path = options.output or _default_output(level)
    _check_folder(output)
    check_destination(output)
    layout = open_level(options)
    layout.save(output)
    print(f"{output}: {inventory(layout)}; {output.stat().st_size:,} bytes")
    return 0


def _default_output(level: Path) -> Path:
    """Return a name beside the level. A file that has it already may have been edited, so it is left alone."""
    if not level.name:
        raise NavError(f"{level} is a folder, not a level")
    output = (level.with_suffix("") if level.suffix.lower() in PACKED else level).with_suffix(".toml")
    if os.path.lexists(output):
        raise NavError(f"{output} is there already; to replace it, name it with --output")
    return output


def _check(options: argparse.Namespace) -> int:
    layout = open_level(options)
    report = check_layout(layout, options.radius)
    for line in (*report.faults, *(f"note: {note}" for note in report.notes)):
        print(f"{options.level}: {line}")
    verdict = counted(len(report.faults), "fault") if report.faults else "no faults"
    print(f"{verdict} in {inventory(layout)}{'' if options.radius else '; give --radius to find narrow gaps'}")
    return FOUND if report.faults else 0


def _view(options: argparse.Namespace) -> int:
    from navplugin.panda.viewer.controls import Controls
    from navplugin.panda.viewer.display import engine, open_buffer, open_window, save_picture
    from navplugin.panda.viewer.viewer import Viewer  # only now, since these load Panda3D

    if options.output:
        _check_folder(options.output)
    with engine() as base:
        layout = open_level(options)
        if options.output:
            open_buffer(base, options.size)
        else:
            open_window(base, options.size, options.level.name)
        viewer = Viewer(base, layout, options.level.name, options.radius, from_above=options.top)
        if options.deck is not None:
            viewer.show_deck(options.deck)
        if options.start:
            viewer.show_path(options.start, options.goal)
            print(viewer.outcome)
        if not options.output:
            Controls(base, viewer).run()
            return 0
        save_picture(base, options.output, options.size)
        print(f"{options.output}: {options.size[0]} x {options.size[1]} pixels")
        return FOUND if options.start and viewer.path is None else 0


def _check_folder(file: Path) -> None:
    """Refuse before the work, rather than lose it."""
    if not os.path.isdir(file.parent):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        raise NavError(f"there is no folder {str(file.parent)!r} to save {file.name!r} in")
