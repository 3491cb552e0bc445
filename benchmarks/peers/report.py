"""Writes rows as a Markdown table, and as a chart."""

import math
from collections.abc import Sequence
from xml.sax.saxutils import escape

from benchmarks.peers.rows import Row

HEADING = "| Work | Ours, ms | Against | Theirs, ms | Ours / theirs | Target | Note |\n|---|---:|---|---:|---:|---|---|"
LINE, LABELS, DECADE, TOP = 20, 480, 100, 56  # pixels
LEAST, MOST = -3, 1  # the powers of ten that the chart spans
MET, MISSED = "#2a7ab0", "#c8452b"


def figure(value: float) -> str:
    """Return a number to three figures, with no exponent."""
    return f"{value:,.{max(0, 2 - math.floor(math.log10(max(value, 1e-9))))}f}"


def table_line(row: Row) -> str:
    """Return one line of the table."""
    target = "" if row.share is None else f"{row.share:g}: {'met' if row.is_met else '**missed**'}"
    cells = row.work, figure(row.ours), row.peer, figure(row.theirs), figure(row.ours / row.theirs), target, row.note
    return f"| {' | '.join(cells)} |"


def across(share: float) -> float:
    """Return where a share lies on the chart's axis."""
    return LABELS + DECADE * (min(max(math.log10(share), LEAST), MOST) - LEAST)


def chart(rows: Sequence[Row]) -> str:
    """Return an SVG of our time as a share of the peer's, for each row that has a target."""
    shown = [(row, row.share) for row in rows if row.share]
    width, bottom = across(10**MOST) + 40, TOP + LINE * len(shown)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{bottom + 10}"'
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="20" font-weight="bold">Our time as a share of the peer\'s.'
        " Left is faster; a black mark is the target, and red misses it.</text>",
    ]
    for power in range(LEAST, MOST + 1):
        x = across(10**power)
        parts.append(f'<path d="M{x:.0f} {TOP - 6}V{bottom}" stroke="{"#ddd" if power else "#888"}"/>')
        parts.append(f'<text x="{x:.0f}" y="{TOP - 12}" text-anchor="middle">{10**power:g}</text>')
    for number, (row, target) in enumerate(shown):
        x, y, colour = across(row.ours / row.theirs), TOP + LINE * (number + 0.5), MET if row.is_met else MISSED
        label = escape(f"{row.work} / {row.peer}".replace("`", ""))
        parts.append(f'<text x="{LABELS - 12}" y="{y + 4:.0f}" text-anchor="end">{label}</text>')
        parts.append(f'<path d="M{across(1):.0f} {y:.0f}H{x:.1f}" stroke="{colour}" stroke-width="10"/>')
        parts.append(f'<path d="M{across(target):.1f} {y - 8:.0f}v16" stroke="black" stroke-width="2"/>')
    return "\n".join([*parts, "</svg>\n"])
