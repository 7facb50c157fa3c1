"""Puts figures into the manual."""

import html
import math
import os
import platform
import re
from collections.abc import Mapping
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}"


def splice(page: Path, marker: str, text: str) -> None:
    """Replaces what lies between `<!-- marker -->` and `<!-- /marker -->`."""
    opening, closing = f"<!-- {marker} -->", f"<!-- /{marker} -->"
    before, rest = page.read_text().split(opening)
    _, after = rest.split(closing)
    page.write_text(f"{before}{opening}\n{text}\n{closing}{after}")


def bar_chart(title: str, ratios: Mapping[str, float], target: float) -> str:
    """An SVG of speed-ups on a logarithmic axis, where a bar past the end is cut short."""
    left, doubling, top, pitch, ticks = 330, 70, 46, 19, (0.5, 1, 2, 4, 8, 16)

    def x(ratio: float) -> float:
        return round(
            left + doubling * math.log2(min(max(ratio, ticks[0]), ticks[-1]) / ticks[0]), 1
        )

    def text(x: float, y: float, anchor: str, words: str) -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{html.escape(words)}</text>'

    width, height = x(ticks[-1]) + 60, top + pitch * len(ratios) + 8
    shapes = [
        '<rect width="100%" height="100%" fill="white"/>',
        text(width / 2, 18, "middle", title),
    ]
    for tick in ticks:
        colour = "#333" if tick in (1, target) else "#ddd"
        shapes.append(f'<path d="M{x(tick)} {top - 4}V{height - 6}" stroke="{colour}"/>')
        shapes.append(text(x(tick), top - 8, "middle", f"{tick:g}x"))
    for index, (label, ratio) in enumerate(ratios.items()):
        y, colour = top + index * pitch + 8, "#2b6cb0" if ratio >= target else "#dd8a1d"
        shapes.append(f'<path d="M{x(1)} {y}H{x(ratio)}" stroke="{colour}" stroke-width="13"/>')
        shapes.append(text(left - 8, y + 4, "end", label.replace("`", "")))
        shapes.append(text(x(max(ratio, 1)) + 4, y + 4, "start", f"{ratio:.1f}x"))
    frame = f'width="{width}" height="{height}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *shapes, "</svg>\n"])
