"""Times navplugin beside its peers, prints a Markdown table, and writes that and a chart.

    python -m benchmarks.peers [--data FOLDER] [--only PART ...] [--table FILE] [--chart FILE]

Times are CPU time. The part "frames" runs in real time, and needs a quiet machine.
Limits in milliseconds are scaled by DetourCrowd's time for 1,000 agents on ht_chantry, over 7 ms.
The peers need a C++ compiler, Debian's librecast-dev, and nano-astar.
"""

import argparse
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks.peers import crowds, edits, frames, importing, paths, scaling
from benchmarks.peers.report import HEADING, chart, table_line
from benchmarks.peers.rows import REFERENCE_MS, Row

PARTS: dict[str, Callable[[Path], Iterable[Row]]] = {
    "paths": paths.measure,
    "edits": edits.measure,
    "crowds": crowds.measure,
    "scaling": scaling.measure,
    "frames": frames.measure,
    "import": importing.measure,
}


def main() -> None:
    """Run the parts that a command line asks for."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="holds Moving AI's grids/ and mapf/")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="the parts to run")
    parser.add_argument("--table", type=Path, default=Path("build/peers/table.md"), help="where the table goes")
    parser.add_argument("--chart", type=Path, default=Path("docs/images/peers.svg"), help="where the chart goes")
    options = parser.parse_args()
    if not all((options.data / folder).is_dir() for folder in ("grids", "mapf")):
        parser.error(f"{options.data} has no folders grids and mapf; name the one that has with --data")
    rows, measured = [], frames.detour_ms(options.data)
    scale = measured / REFERENCE_MS
    heading = f"DetourCrowd takes {measured:.1f} ms for 1,000 agents here, so the scale is {scale:.2f}.\n\n{HEADING}"
    print(heading)
    for part in options.only:
        for row in PARTS[part](options.data):
            rows.append(row.scaled(scale))
            print(table_line(rows[-1]), flush=True)
    table = "\n".join([heading, *map(table_line, rows), ""])
    for file, text in ((options.table, table), (options.chart, chart(rows))):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
