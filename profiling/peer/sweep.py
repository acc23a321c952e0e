#!/usr/bin/env python3
"""Times Lucerna and Bevy on one hall with 16 to 1,000,000 lights, prints a table, and plots it as SVG."""

from __future__ import annotations

import argparse
import math
import tempfile
from functools import partial
from pathlib import Path

from compare import TARGETS, build_peer, fastest
from make_scenes import hall, write

# Lights, their range and power, and the scene whose Bevy settings are used.
STEPS = [
    (16, 16.0, 0.2, "hall-16"),
    (100, 9.0, 0.12, "hall-1k"),
    (1_000, 5.0, 0.06, "hall-1k"),
    (10_000, 2.7, 0.02, "hall-10k"),
    (100_000, 1.2, 0.01, "hall-100k"),
    (1_000_000, 0.45, 0.01, "hall-100k"),
]
WIDTH, HEIGHT, MARGIN = 640, 400, 60

Series = list[tuple[int, float]]


def plot(title: str, lines: dict[str, Series]) -> str:
    """Frame time against light count, both logarithmic."""
    logs = [math.log10(ms) for line in lines.values() for _, ms in line]
    low, high = math.floor(min(logs)), math.ceil(max(logs))

    def x(lights: float) -> float:
        return round(MARGIN + (WIDTH - 2 * MARGIN) * (math.log10(lights) - 1) / 5, 1)

    def y(ms: float) -> float:
        return round(HEIGHT - MARGIN - (HEIGHT - 2 * MARGIN) * (math.log10(ms) - low) / (high - low), 1)

    def text(left: float, top: float, words: str, anchor: str = "middle", color: str = "#333") -> str:
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}" fill="{color}">{words}</text>'

    parts = ['<rect width="100%" height="100%" fill="#fff"/>', text(WIDTH / 2, 28, title)]
    parts.append(text(WIDTH / 2, HEIGHT - 14, "moving lights"))
    for lights in (10**power for power in range(1, 7)):
        parts.append(f'<path d="M{x(lights)} {MARGIN}V{HEIGHT - MARGIN}" stroke="#ddd"/>')
        parts.append(text(x(lights), HEIGHT - MARGIN + 20, f"{lights:,}"))
    for decade in (10**power for power in range(low, high + 1)):
        parts.append(f'<path d="M{MARGIN} {y(decade)}H{WIDTH - MARGIN}" stroke="#ddd"/>')
        parts.append(text(MARGIN - 8, y(decade) + 4, f"{decade:,}", "end"))
    for (name, line), color in zip(lines.items(), ("#777", "#c2410c")):
        points = " ".join(f"{x(lights)},{y(ms)}" for lights, ms in line)
        parts.append(f'<polyline points="{points}" fill="none" stroke="{color}" stroke-width="2"/>')
        for lights, ms in line:
            parts.append(f'<circle cx="{x(lights)}" cy="{y(ms)}" r="3" fill="{color}"/>')
            parts.append(text(x(lights), y(ms) - 9, f"{ms:,.0f}" if ms >= 10 else f"{ms:.2g}", color=color))
        parts.append(text(x(line[-1][0]) + 7, y(line[-1][1]) + 12, name, "start", color))
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif"'
    return "\n".join([f'{head} font-size="13">', *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lucerna", help="the release build of the program")
    parser.add_argument("svg", type=Path, help="where the plot goes")
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--frames", default="5")
    args = parser.parse_args()
    peer = build_peer()
    lines: dict[str, Series] = {"Bevy": [], "Lucerna": []}
    print(f"{'lights':>9} {'Bevy ms':>9} {'ours ms':>9}")
    for count, reach, power, settings in STEPS:
        with tempfile.TemporaryDirectory() as folder:
            path = write("hall", "1", Path(folder), partial(hall, count=count, reach=reach, power=power))
            common = [str(path), "--size", args.size, "--frames", args.frames, "--warmup", "2"]
            theirs = [str(peer), *common, *TARGETS[settings]["bevy"].split()]
            reports = fastest([theirs, [args.lucerna, "bench", *common, "--json"]], 1)
        for line, report in zip(lines.values(), reports):
            line.append((count, report["frame_ms"]["median"]))
        print(f"{count:9}", *(f"{line[-1][1]:9.1f}" for line in lines.values()), flush=True)
    args.svg.write_text(plot(f"Milliseconds a frame at {args.size}", lines))


if __name__ == "__main__":
    main()
