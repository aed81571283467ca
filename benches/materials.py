"""How near `hybrid` comes to `reference` on glTF's material models, and what glass and coats cost."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import flip_evaluator  # type: ignore[import-untyped]
import numpy as np
from check import MS, PLAIN, Check
from exr import read_rgb
from large_scenes import Json, with_ball
from numpy.typing import NDArray
from program import FULL_HD, Program, Shot, Timing, output_of
from report import Report
from truth import FULL_HD_SCALE, HEADLINE, SIZE, Truth

Picture = NDArray[np.float64]

MODELS = (
    "ClearCoatCarPaint",
    "ClearCoatTest",
    "GlamVelvetSofa",
    "GlassVaseFlowers",
    "TransmissionTest",
    "TransmissionRoughnessTest",
    "AnisotropyStrengthTest",
    "IridescenceSuzanne",
)
FRAMES, SAMPLES = 64, 4096
MOST_FLIP = 0.06
WORKERS = 8

# Under the nave's lens, a ball of this radius at this distance covers a quarter of the picture.
BALL = (0.796, 2.0)
SOLID: Json = {"KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_volume": {"thicknessFactor": 2}}
BALLS: dict[str, tuple[float, Json]] = {
    "solid glass": (0.0, SOLID),
    "rough solid glass": (0.3, SOLID),
    "thin glass": (0.0, {"KHR_materials_transmission": {"transmissionFactor": 1}}),
    "coat": (0.5, {"KHR_materials_clearcoat": {"clearcoatFactor": 1}}),
}
RASTER_PASSES = ("gbuffer", "shadows/", "layers/collect", "layers/shade")


def run(program: Program, truth: Truth, report: Report) -> None:
    with report.attempt():
        errors(program, truth.shared, report)
    costs(program, truth, report)


def picture(program: Program, shot: Shot, frames: int) -> Picture:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "picture.exr")
        output_of(program.render_command(shot, frames, file))
        return read_rgb(file)


def own_pixels(program: Program, model: Shot) -> NDArray[np.bool_]:
    """Where the unlit model differs from a uniform sky."""
    dark = ("gi.mode=reference", "reference.direct_only=true", "light.scale=0", "sky.mode=uniform", "sky.color=1,1,1")
    return np.asarray(np.abs(picture(program, model.setting(*dark), 16) - 1).max(2) > 0.02)


def flip_map(truth: Picture, image: Picture) -> Picture:
    """Through the tone curve of `score.py`."""
    brightness = truth.mean(2)
    exposure = 0.25 / np.exp(np.log(brightness + 0.02 * brightness.mean()).mean())
    shown = [((each * exposure / (1 + each * exposure)) ** (1 / 2.2)).astype(np.float32) for each in (truth, image)]
    return np.asarray(flip_evaluator.evaluate(*shown, "LDR", applyMagma=False)[0][..., 0], np.float64)


def pictures(program: Program, shot: Shot) -> tuple[Picture, Picture, Picture]:
    """`reference`, `hybrid`, and `hybrid` shrunk from 1920x1080."""
    large = picture(program, shot.sized(FULL_HD), FRAMES)
    shrunk = large.reshape(SIZE[1], FULL_HD_SCALE, SIZE[0], FULL_HD_SCALE, 3).mean((1, 3))
    return picture(program, shot.setting("gi.mode=reference"), SAMPLES), picture(program, shot, FRAMES), shrunk


def errors(program: Program, shared: Path, report: Report) -> None:
    skies = sorted((shared / "environments").glob("*.hdr"))

    def row(name: str) -> list[float]:
        model = Shot(shared / "conformance" / name / "glTF-Binary" / f"{name}.glb", size=SIZE)
        own = own_pixels(program, model)
        sets = (pictures(program, model.plus("--env", str(sky))) for sky in skies)
        return [float(flip_map(truth, image)[own].mean()) for truth, *images in sets for image in images]

    with ThreadPoolExecutor(WORKERS) as pool:
        rows = dict(zip(MODELS, pool.map(row, MODELS), strict=True))
    forms = {f"{sky.stem}, {size}": PLAIN for sky in skies for size in ("640x360", "1920x1080")}
    report.table("Mean FLIP of hybrid over the model's own pixels", "Model", forms, rows)
    report.checks("Targets", [Check(f"FLIP, {name}", max(row), PLAIN, most=MOST_FLIP) for name, row in rows.items()])


def compute_ms(timing: Timing) -> float:
    return sum(each.median_ms for each in timing.passes if not each.name.startswith(RASTER_PASSES))


def costs(program: Program, truth: Truth, report: Report) -> None:
    nave = truth.shot(HEADLINE).plus("--still")
    assert nave.scene
    plain = compute_ms(program.bench(nave, ["hybrid"], FRAMES)["hybrid"])
    checks = []
    for name, (roughness, extensions) in BALLS.items():
        base = {"metallicFactor": 0, "roughnessFactor": roughness}
        material = {"pbrMetallicRoughness": base, "extensions": extensions}
        scene = with_ball(nave.scene, program.scratch / "ball", "nave", *BALL, material)
        timing = program.bench(replace(nave, scene=scene), ["hybrid"], FRAMES)["hybrid"]
        report.table(name, "Pass", {"ms": PLAIN}, {each.name: [each.median_ms] for each in timing.passes})
        checks.append(Check(f"{name}, added compute", compute_ms(timing) - plain, MS, most=0.5))
    report.checks("A ball over a quarter of the nave", checks)
