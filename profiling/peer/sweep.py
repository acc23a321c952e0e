#!/usr/bin/env python3
"""Times Lucerna and Bevy on one hall with 16 to 1,000,000 lights, prints a table, and plots it as SVG."""

from __future__ import annotations

import argparse
import json
import subprocess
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lucerna", help="the release build of the program")
    parser.add_argument("svg", type=Path, help="where the plot goes")
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--frames", default="5")
    args = parser.parse_args()
    peer = build_peer()
    lines: dict[str, list[tuple[int, float]]] = {"Bevy": [], "Lucerna": []}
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
    plot = {
        "format": 1,
        "title": f"Milliseconds a frame at {args.size}",
        "x_label": "moving lights",
        "lines": [{"name": name, "points": points} for name, points in reversed(lines.items())],
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sweep.json")
        path.write_text(json.dumps(plot))
        subprocess.run([args.lucerna, "plot", str(path), "--out", str(args.svg)], check=True)


if __name__ == "__main__":
    main()
