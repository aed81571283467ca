"""The path tracer's glass beside Mitsuba 3's: a smooth ball, a rough one and a coloured solid. Needs `mitsuba`."""

import argparse
import math
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "scenes"))

import glb
import mitsuba
import numpy as np
import shapes
from check import PLAIN, Check
from materials import Picture, picture
from program import Failure, Program, Shot
from report import Report

SIZE, SAMPLES, FOV = (96, 96), 256, 30
EYE, CENTRE = (0.0, 2.2, 4.6), (0.0, 1.0, 0.0)
SKY, FLOOR, GLOW = 0.5, (0.7, 0.4, 0.2), 4
FLOOR_HALF = 4
# A glowing wall behind the ball's left half.
PANEL = ((-2.0, 0.0, -2.2), (0.0, 2.5, -2.0))
TOLERANCE = 0.03
# The figures are of the pixels that lie within this share of the picture's height from its centre.
INNER = 0.34


@dataclass(frozen=True)
class Ball:
    """Of radius 1 and index 1.5. `color` is what is left of white after a metre."""

    roughness: float
    color: shapes.Vec = (1, 1, 1)


BALLS = {"smooth": Ball(0), "rough": Ball(0.4), "coloured": Ball(0, (0.85, 0.5, 0.2))}


class Matte(glb.Material):
    def to_json(self) -> glb.Json:
        plain = super().to_json()
        return plain | {"extensions": plain.get("extensions", {}) | {"KHR_materials_specular": {"specularFactor": 0}}}


class Panel(Matte):
    def to_json(self) -> glb.Json:
        return super().to_json() | {"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0}}


def ours(program: Program, ball: Ball) -> Picture:
    document = glb.Document()
    floor = shapes.box((-FLOOR_HALF, -1, -FLOOR_HALF), (FLOOR_HALF, -0.01, FLOOR_HALF))
    panel = Panel("panel", (1, 1, 1), glow=GLOW)
    document.place("set", {Matte("floor", FLOOR): floor, panel: shapes.box(*PANEL)})
    document.place("ball", {glb.Material("glass", ball.color, ball.roughness, glass=1): shapes.sphere(1, 96)}, CENTRE)
    document.camera("front", EYE, CENTRE, FOV)
    document.light("point", (1, 1, 1), 0)
    file = program.scratch / "ball.glb"
    file.write_bytes(document.to_bytes())
    sky = ("sky.mode=uniform", f"sky.color={SKY},{SKY},{SKY}")
    return picture(program, Shot(file, size=SIZE).setting("gi.mode=reference", *sky), SAMPLES)


def rgb(*values: float) -> dict[str, Any]:
    return {"type": "rgb", "value": list(values)}


def block(low: shapes.Vec, high: shapes.Vec, albedo: shapes.Vec) -> dict[str, Any]:
    centre, half = (np.add(high, low) / 2).tolist(), (np.subtract(high, low) / 2).tolist()
    place = mitsuba.ScalarTransform4f().translate(centre).scale(half)
    return {"type": "cube", "to_world": place, "bsdf": {"type": "diffuse", "reflectance": rgb(*albedo)}}


def mitsubas(ball: Ball) -> Picture:
    rough = {"type": "roughdielectric", "distribution": "ggx", "alpha": ball.roughness**2}
    bsdf = (rough if ball.roughness else {"type": "dielectric"}) | {"int_ior": 1.5, "ext_ior": 1.0}
    sphere: dict[str, Any] = {"type": "sphere", "center": CENTRE, "bsdf": bsdf}
    if absorbs := min(ball.color) < 1:
        depths = [-math.log(part) for part in ball.color]
        shares = rgb(*(each / max(depths) for each in depths))
        sphere["interior"] = {"type": "homogeneous", "albedo": 0.0, "sigma_t": shares, "scale": max(depths)}
    film = {"type": "hdrfilm", "width": SIZE[0], "height": SIZE[1], "rfilter": {"type": "box"}}
    pose = mitsuba.ScalarTransform4f().look_at(EYE, CENTRE, (0, 1, 0))
    scene = {
        "type": "scene",
        "integrator": {"type": "volpathmis" if absorbs else "path"},
        "sensor": {"type": "perspective", "fov": FOV, "to_world": pose, "film": film},
        "sky": {"type": "constant", "radiance": rgb(SKY, SKY, SKY)},
        "floor": block((-FLOOR_HALF, -1, -FLOOR_HALF), (FLOOR_HALF, -0.01, FLOOR_HALF), FLOOR),
        "panel": block(*PANEL, (0, 0, 0)) | {"emitter": {"type": "area", "radiance": rgb(GLOW, GLOW, GLOW)}},
        "ball": sphere,
    }
    return np.asarray(mitsuba.render(mitsuba.load_dict(scene), spp=SAMPLES), np.float64)


def checks(name: str, image: Picture, truth: Picture) -> list[Check]:
    rows, columns = np.indices(truth.shape[:2]) / SIZE[1] - 0.5
    inner = np.hypot(rows, columns) < INNER
    energies = image[inner].mean(0) / truth[inner].mean(0)
    limits = {"least": 1 - TOLERANCE, "most": 1 + TOLERANCE}
    error = np.abs(image - truth)[inner].mean() / truth[inner].mean()
    parts = zip("RGB", energies, strict=True)
    found = [Check(f"{name}, energy in {part}", each, PLAIN, **limits) for part, each in parts]
    return [*found, Check(f"{name}, error with the noise of both", error, PLAIN)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the ssgi program")
    binary = parser.parse_args().binary
    mitsuba.set_variant("scalar_rgb")
    with tempfile.TemporaryDirectory() as scratch:
        program = Program(binary, Path(scratch))
        found = [each for name, ball in BALLS.items() for each in checks(name, ours(program, ball), mitsubas(ball))]
        Report(program.adapter()).checks("`reference` over Mitsuba, on the ball", found)
    return 0 if all(each.is_met for each in found) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as error:
        sys.exit(f"error: {error}")
