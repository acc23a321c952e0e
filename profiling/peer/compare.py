#!/usr/bin/env python3
"""Times Lucerna and Bevy in turns on the same scenes, and prints the ratios beside their targets.

Exits 1 if a target is missed. The Bevy peer is built on first use, which takes about 15 minutes.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from make_scenes import available, write

HERE = Path(__file__).resolve().parent
PEER = HERE / "bevy"
TARGETS: dict[str, dict[str, Any]] = json.loads((HERE / "targets.json").read_text())
Report = dict[str, Any]


def build_peer() -> Path:
    target = Path(os.environ.get("BEVY_TARGET_DIR", Path.home() / ".cache/lucerna/bevy"))
    if not (target / "release/bevy-peer").exists():
        subprocess.run(["cargo", "build", "--release", "--locked", "--target-dir", target], cwd=PEER, check=True)
    return target / "release/bevy-peer"


def report_of(command: list[str]) -> Report:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{done.stderr}{' '.join(command)} failed")
    return dict(json.loads(done.stdout))


def fastest(commands: list[list[str]], rounds: int) -> list[Report]:
    """Runs the commands in turns, and keeps each one's report with the lowest median frame time."""
    runs = [[report_of(command) for command in commands] for _ in range(rounds)]
    return [min(reports, key=lambda report: report["frame_ms"]["median"]) for reports in zip(*runs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lucerna", help="the release build of the program")
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(TARGETS)}")
    parser.add_argument("--seed", default="1")
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--frames", default="10")
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    peer, missed = build_peer(), []
    print(f"{'scene':10} {'Bevy ms':>9} {'ours ms':>9} {'ratio':>13} {'no cache':>13} {'memory':>7} {'load':>6}")
    for name in args.names or available(TARGETS):
        target = TARGETS[name]
        with tempfile.TemporaryDirectory() as folder:
            path = write(name, args.seed, Path(folder))
            common = [str(path), "--size", args.size, "--frames", args.frames, "--warmup", "2"]
            ours = [args.lucerna, "bench", *common, "--json"]
            commands = [[str(peer), *common, *target["bevy"].split()], ours, [*ours, "--no-shadow-cache"]]
            bevy, cached, uncached = fastest(commands, args.rounds)
        if bevy["device"] != cached["device"]:
            sys.exit(f"Bevy ran on {bevy['device']} and Lucerna on {cached['device']}")
        theirs, with_cache, without = (report["frame_ms"]["median"] for report in (bevy, cached, uncached))
        memory, load = (cached[key] / bevy[key] for key in ("peak_rss_mb", "load_to_first_frame_ms"))
        ratios = [(theirs / with_cache, target["ratio"]), (theirs / without, target["no_cache_ratio"])]
        cells = " ".join(f"{got:6.1f}x /{want:3}x" for got, want in ratios)
        print(f"{name:10} {theirs:9.1f} {with_cache:9.1f} {cells} {memory:7.2f} {load:6.2f}", flush=True)
        if any(got < want for got, want in ratios) or memory > 0.75 or load > 0.5:
            missed.append(f"{name} ({ratios[0][0]:.1f}x)")
    print(f"short of a target: {', '.join(missed)}" if missed else "every target is met")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
