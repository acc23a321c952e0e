#!/usr/bin/env python3
"""Writes the benchmark scenes as .glb files that any glTF renderer can read.

Another --seed gives other layouts, cameras and light sets of the same kinds.
"""

from __future__ import annotations

import argparse
import colorsys
import math
import os
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from random import Random

from glb import Glb, Json, Vec, box, column, facing, plane, png, sphere

SPONZA = os.environ.get("SPONZA")


def rounded(values: Vec) -> list[float]:
    return [round(v, 4) for v in values]


def orbit(rng: Random, radius: float) -> Json:
    return {"orbit": rounded([radius, rng.uniform(2, 8), rng.uniform(0, math.tau)])}


def palette(g: Glb, rng: Random, count: int) -> list[int]:
    """Textured materials, from polished to matte; every fifth is a metal."""

    def brick(x: int, y: int) -> list[int]:
        mortar = y % 32 < 3 or (x + 32 * (y // 32)) % 64 < 3
        return [(130 if mortar else 225) + rng.randrange(-12, 12)] * 3

    texture = g.texture(png(256, brick))
    materials = []
    for i in range(count):
        pbr = {
            "baseColorFactor": rounded([*colorsys.hsv_to_rgb(rng.random(), 0.25 if i else 0, 0.9), 1]),
            "baseColorTexture": {"index": texture},
            "metallicFactor": float(i % 5 == 4),
            "roughnessFactor": round(rng.uniform(0.3, 0.9), 3),
        }
        materials.append(g.add("materials", {"pbrMetallicRoughness": pbr}))
    return materials


def sun(g: Glb, rng: Random, reach: float) -> None:
    bearing = rng.uniform(0, math.tau)
    g.light(
        {"type": "directional", "color": [1, 0.93, 0.8], "intensity": 0.5},
        rotation=facing((math.cos(bearing), -1.1, math.sin(bearing))),
        keys={"cast_shadows": True, "shadow_far_distance": reach},
    )


def lamp(g: Glb, rng: Random, at: Vec, reach: float, power: float, spot: bool, keys: Json) -> None:
    color = rounded(colorsys.hsv_to_rgb(rng.random(), 0.8, 1))
    light = {"type": "point", "color": color, "range": round(reach, 4), "intensity": round(power * reach**2, 5)}
    rotation = None
    if spot:
        outer = rng.uniform(0.4, 1.0)
        light |= {"type": "spot", "spot": {"innerConeAngle": round(outer * 0.6, 4), "outerConeAngle": round(outer, 4)}}
        rotation = [round(q, 7) for q in facing((rng.uniform(-0.8, 0.8), -1, rng.uniform(-0.8, 0.8)))]
    g.light(light, translation=rounded(at), rotation=rotation, keys=keys)


def swarm(g: Glb, rng: Random, count: int, reach: float, power: float, place: Callable[[float], Vec]) -> None:
    """Moving, unshadowed lights, three in ten of them spots. `place` gets each light's range."""
    for _ in range(count):
        r = reach * rng.uniform(0.6, 1.4)
        lamp(g, rng, place(r), r, power, rng.random() < 0.3, orbit(rng, r / 3))


def courtyard(g: Glb, rng: Random, moving: float = 0.02) -> None:
    """80 m square: a floor, four walls, 100 columns and 400 props, about 160,000 triangles."""
    materials = palette(g, rng, 16)
    g.node(mesh=g.mesh(plane(80, 16, 20), materials[0]))
    wall = g.mesh(box(2, 6), materials[1])
    for x, z in ((40, 0), (-40, 0), (0, 40), (0, -40)):
        g.node(mesh=wall, translation=[x, 6, z], scale=[1 if x else 80, 12, 1 if z else 80])
    columns = [g.mesh(column(24, 8), m) for m in materials[2:6]]
    for x in range(-36, 37, 8):
        for z in range(-36, 37, 8):
            g.node(mesh=rng.choice(columns), translation=[x, 0, z], scale=[0.45, 7, 0.45])
    props = [g.mesh(sphere(24) if i % 2 else box(), m) for i, m in enumerate(materials[6:])]
    for _ in range(400):
        size = rng.uniform(0.3, 0.9)
        g.node(
            mesh=rng.choice(props),
            translation=rounded([rng.uniform(-38, 38), size / 2, rng.uniform(-38, 38)]),
            rotation=facing((rng.uniform(-1, 1), 0, rng.uniform(-1, 1))),
            scale=rounded([size] * 3),
            keys=orbit(rng, 0.8) if rng.random() < moving else None,
        )
    eye = (rng.choice((-8, 0, 8)), rng.uniform(4.5, 5.5), 32)
    g.camera(eye, (rng.uniform(-8, 8), 0, 14), 1.0, 200, keys=orbit(rng, 1.5))


def hall(g: Glb, rng: Random, count: int, reach: float, power: float) -> None:
    courtyard(g, rng)
    sun(g, rng, 80)
    swarm(g, rng, count, reach, power, lambda r: (rng.uniform(-39, 39), r * rng.uniform(0.15, 0.6), rng.uniform(-39, 39)))


def sponza(g: Glb, rng: Random) -> None:
    """Real geometry and materials: 262,000 triangles, normal maps and alpha-masked leaves."""
    g.load(Path(SPONZA or sys.exit("set SPONZA to the path of a .glb of the Khronos sample model Sponza")))
    sun(g, rng, 50)
    swarm(g, rng, 2000, 2, 0.08, lambda _: (rng.uniform(-14, 13), rng.uniform(0.2, 11), rng.uniform(-6.5, 5.7)))
    g.camera((-11, rng.uniform(1.6, 2.2), -0.35), (5, 3.5, rng.uniform(-2, 2)), 1.05, 100, keys=orbit(rng, 0.5))


def panels(g: Glb, rng: Random) -> None:
    """2,000 moving rect lights, which only Lucerna reads."""
    courtyard(g, rng)
    for _ in range(2000):
        color = rounded(colorsys.hsv_to_rgb(rng.random(), 0.8, 1))
        light = {"light": "rect", "size": rounded([rng.uniform(0.4, 2), rng.uniform(0.2, 1)]), "power": 3}
        light |= {"diffuse": color, "specular": color, "attenuation": [4, 1, 0, 0], "smooth_range": True}
        at = rounded([rng.uniform(-39, 39), rng.uniform(0.5, 2.5), rng.uniform(-39, 39)])
        rotation = facing((rng.uniform(-1, 1), rng.uniform(-1, 0), rng.uniform(-1, 1)))
        g.node(translation=at, rotation=rotation, keys=light | orbit(rng, 1))


def shadows(g: Glb, rng: Random) -> None:
    """48 spots and 8 point lights that all cast shadows; a quarter of them move."""
    courtyard(g, rng, moving=0.05)
    for i in range(56):
        at = (rng.uniform(-26, 26), rng.uniform(4, 7), rng.uniform(-20, 28))
        keys = {"cast_shadows": True} | (orbit(rng, 1) if i % 4 == 0 else {})
        lamp(g, rng, at, 14, 0.2, i >= 8, keys)


def lattice(g: Glb, rng: Random) -> None:
    """Thin bars at every depth, so that most tiles span the whole scene."""
    materials = palette(g, rng, 8)
    g.node(mesh=g.mesh(plane(140, 8, 30), materials[0]))
    bars = [g.mesh(box(), m) for m in materials[1:]]
    for _ in range(5000):
        scale = [0.07, 0.07, 0.07]
        scale[rng.randrange(3)] = round(rng.uniform(4, 10), 3)
        at = [rng.uniform(-35, 35), rng.uniform(0, 20), rng.uniform(-60, 0)]
        g.node(mesh=rng.choice(bars), translation=rounded(at), scale=scale)
    swarm(g, rng, 8000, 3.5, 0.08, lambda _: (rng.uniform(-35, 35), rng.uniform(0.5, 20), rng.uniform(-60, 2)))
    g.camera((rng.uniform(-5, 5), 9, 4), (0, 6, -30), 1.0, 200, keys=orbit(rng, 1))


def city(g: Glb, rng: Random) -> None:
    """1.2 km square from street level: 54,000 instances and 14,400 lamps, nearly all hidden."""
    materials = palette(g, rng, 64)
    g.node(mesh=g.mesh(plane(1200, 30, 300), materials[0]))
    towers = [g.mesh(box(3, 4), m) for m in materials[1:40]]
    props = [g.mesh(sphere(16) if i % 2 else column(12, 4), m) for i, m in enumerate(materials[40:])]
    for bx in range(-580, 600, 40):
        for bz in range(-580, 600, 40):
            for dx, dz in ((-7, -7), (-7, 7), (7, -7), (7, 7)):
                height = round(rng.uniform(12, 45), 2)
                g.node(mesh=rng.choice(towers), translation=[bx + dx, height / 2, bz + dz], scale=[14, height, 14])
            for i in range(72):
                along, out = rng.uniform(-16, 16), rng.choice((-1, 1)) * rng.uniform(15, 17)
                x, z = (bx + along, bz + out) if i % 2 else (bx + out, bz + along)
                if i < 16:
                    lamp(g, rng, (x, rng.uniform(3, 6), z), 12, 0.08, i % 4 < 2, orbit(rng, 0.5) if i == 0 else {})
                else:
                    size = round(rng.uniform(0.3, 0.7), 3)
                    keys = orbit(rng, 0.5) if rng.random() < 0.02 else None
                    g.node(mesh=rng.choice(props), translation=rounded([x, 0, z]), scale=[size, 2 * size, size], keys=keys)
    sun(g, rng, 200)
    x = 40 * rng.randint(-3, 3)
    g.camera((x, 2.5, 400), (x + rng.uniform(4, 12), 4, 350), 1.0, 1500, keys=orbit(rng, 1))


SCENES: dict[str, Callable[[Glb, Random], None]] = {
    "sponza": sponza,
    "hall-16": partial(hall, count=16, reach=16, power=0.2),
    "hall-1k": partial(hall, count=1_000, reach=5, power=0.06),
    "hall-10k": partial(hall, count=10_000, reach=2.7, power=0.02),
    "hall-100k": partial(hall, count=100_000, reach=1.2, power=0.01),
    "lattice": lattice,
    "shadows": shadows,
    "city": city,
    "panels": panels,
}


def available(names: Iterable[str]) -> list[str]:
    """The scenes that can be made: `sponza` needs a file that is not part of the project."""
    if not SPONZA:
        print("sponza is left out: SPONZA does not name its .glb file", file=sys.stderr)
    return [name for name in names if SPONZA or name != "sponza"]


def write(name: str, seed: str, folder: Path, make: Callable[[Glb, Random], None] | None = None) -> Path:
    g, path = Glb(), folder / f"{name}.glb"
    (make or SCENES[name])(g, Random(f"{name}/{seed}"))
    g.save(path)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(SCENES)}")
    parser.add_argument("--seed", default="1")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for name in args.names or available(SCENES):
        print(write(name, args.seed, args.folder))


if __name__ == "__main__":
    main()
