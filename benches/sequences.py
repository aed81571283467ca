"""What saving a sequence adds to rendering it, and how a share's first picture joins the picture before it."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from check import MS, PERCENT, TIMES, Check
from exr import read_rgb
from program import Program, Shot, output_of
from report import Report
from truth import SIZE, TUNED, Truth

FPS = 30
PICTURES = 90
# The first picture of the second share. It is no multiple of any cycle of samples, and too late for that share's lead-in
# to reach back to the first's.
SEAM = 277
# A step across the seam may be this many times the same step within one run.
MOST_STEP = 1.25


def run(program: Program, _: Truth, report: Report) -> None:
    report.checks("Saving a sequence of the built-in scene, 1920x1080", saving_checks(program, Shot()))
    report.checks("A seam between shares, built-in scene, 640x360", seam_checks(program, Shot(size=SIZE)))


def render(program: Program, shot: Shot, name: str, first: int, end: int) -> float:
    """Returns the seconds that it took."""
    share = ["--duration", str(end / FPS), "--fps", str(FPS), "--frame-range", f"{first}..{end}"]
    start = time.perf_counter()
    output_of([program.binary, "render", *shot.words(), *share, "-o", program.scratch / name])
    return time.perf_counter() - start


def saving_checks(program: Program, shot: Shot) -> Iterator[Check]:
    def least_seconds(name: str, first: int) -> float:
        return min(render(program, shot, name, first, PICTURES) for _ in range(2))

    for suffix in ("png", "exr"):
        # Both play the same frames, since so early a share's lead-in reaches back to the start. The second saves one.
        extra = least_seconds(f"%d.{suffix}", 0) - least_seconds(f"%d.{suffix}", PICTURES - 1)
        yield Check(f"time added by each .{suffix}", 1e3 * extra / (PICTURES - 1), MS)
        for file in program.scratch.glob(f"*.{suffix}"):
            file.unlink()


def change(before: Path, after: Path) -> float:
    """The mean absolute difference, after Reinhard's curve has kept emitters from ruling it."""
    pictures = read_rgb(before), read_rgb(after)
    first, second = (each / (each + pictures[0].mean()) for each in pictures)
    return float(np.abs(second - first).mean() / first.mean())


def seam_checks(program: Program, base: Shot) -> Iterator[Check]:
    for mode in TUNED:
        shot = base.setting(f"gi.mode={mode}")
        render(program, shot, "whole%d.exr", 0, SEAM + 1)
        render(program, shot, "share%d.exr", SEAM, SEAM + 1)
        names = f"whole{SEAM - 1}", f"whole{SEAM}", f"share{SEAM}"
        before, whole, share = (program.scratch / f"{name}.exr" for name in names)
        step = change(before, whole)
        yield Check(f"{mode}, step from one picture to the next", step, PERCENT)
        yield Check(f"{mode}, step across the seam against that", change(before, share) / step, TIMES, most=MOST_STEP)
