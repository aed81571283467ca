"""The path tracer's speed, its noise, and its agreement with the truth."""

import math
from collections.abc import Iterator

import numpy as np
from accuracy import show
from check import MS, PERCENT, PLAIN, SECONDS, Check
from exr import read_rgb
from program import Program, Shot
from report import Report
from truth import HEADLINE, SIZE, ByCase, Trial, Truth

CONVERGED = Trial(("reference",), frames=16_384)
NOISE_SAMPLES = 2048
# Mitsuba 3 with OptiX on an H100, on the headline case at 640x360.
MITSUBA_NOISE, MITSUBA_SECONDS = 0.034, 159
MILLIONS = "{:,.0f} million"


def run(program: Program, truth: Truth, report: Report) -> None:
    shot = truth.shot(HEADLINE).setting("gi.mode=reference")
    report.checks(f"Speed, {HEADLINE}, {shot.size_name}", speed_checks(program, shot))
    small = shot.sized(SIZE)
    report.checks(f"Noise, {HEADLINE}, {small.size_name}", noise_checks(program, truth, small))
    scores = truth.score([CONVERGED])[CONVERGED]
    show(report, CONVERGED, scores)
    report.checks("Agreement with Mitsuba", agreement_checks(scores["reference"]))


def speed_checks(program: Program, shot: Shot) -> Iterator[Check]:
    ms = program.bench(shot.plus("--still"), ["reference"])["reference"].gi_ms
    million_paths = shot.pixels / ms / 1e3
    rays = float(read_rgb(program.render(shot.setting("view.show=reference.rays"), 1).picture)[..., 0].mean())
    yield Check("reference, time for a sample per pixel", ms, MS)
    yield Check("reference, paths a second", million_paths, MILLIONS, least=130)
    yield Check("reference, rays per path", rays, "{:.2f}")
    yield Check("reference, rays a second", million_paths * rays, MILLIONS)


def noise_checks(program: Program, truth: Truth, shot: Shot) -> Iterator[Check]:
    """The mean of two independent renders is as far from its limit as half their difference is from zero."""
    pictures, seconds = [], 0.0
    for seed in (0, 1):
        render = program.render(shot.setting(f"reference.seed={seed}"), NOISE_SAMPLES)
        pictures.append(read_rgb(render.picture))
        seconds += render.seconds
    indirect = read_rgb(truth.folder / f"{HEADLINE}.indirect.exr")
    noise = float(np.abs(pictures[0] - pictures[1]).sum() / 2 / indirect.sum())
    yield Check(f"reference, noise per pixel over indirect light, {2 * NOISE_SAMPLES:,} samples", noise, PERCENT)
    yield Check("reference, wall time for those, with two starts", seconds, SECONDS)
    figure = f"reference, noise extrapolated to Mitsuba's {MITSUBA_SECONDS} s by the square root of time"
    yield Check(figure, noise * math.sqrt(seconds / MITSUBA_SECONDS), PERCENT, most=MITSUBA_NOISE)


def agreement_checks(scores: ByCase) -> Iterator[Check]:
    for case, score in scores.items():
        margin = 0.05 if case == "metals" else 0.02
        yield Check(f"reference, energy, {case}", score.energy, PLAIN, least=1 - margin, most=1 + margin)
        yield Check(f"reference, error, {case}", score.error, PERCENT, most=0.05)
