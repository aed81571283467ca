"""Start-up, the cost of the rest of a frame, and how both grow with the scene, the picture and the length of a run."""

import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import large_scenes
import numpy as np
from check import COUNT, MEGABYTES, MS, SECONDS, TIMES, Check
from exr import read_rgb
from program import ULTRA_HD, Program, Render, Shot, Timing
from report import Report
from truth import HEADLINE, TUNED, Truth

STARTS = 3
# Enough for medians with a still camera.
STILL_FRAMES = 24
# The passes that draw triangles or serve those that do, by the start of their names.
RASTER_PASSES = ("gbuffer", "shadows/", "layers/")
SIZES = (ULTRA_HD, (7680, 4320))
SMALL = (320, 180)
IMPOSSIBLE_SIZE = (100_000, 100_000)
SHORT_RUN, LONG_RUN = 500, 10_000
# The most frames that `ssgi bench` times.
LONGEST_BENCH = 4000
# Peak memory varies by a few percent between equal runs, and the GI has buffers of a fixed size.
MEMORY_TOLERANCE = 1.05


def run(program: Program, truth: Truth, report: Report) -> None:
    sponza = truth.shot(HEADLINE)
    start, timing = best_start(program, sponza), program.bench(sponza, ["hybrid"])["hybrid"]
    # Each is a generator, which measures when its table is printed.
    tables = {
        "Start to first frame, with the picture saved": start_checks(program, start),
        "A Sponza frame": frame_checks(program, sponza, timing),
        "Larger scenes": scene_checks(program, sponza, start, timing),
        "Point lights with a range": lamp_checks(program, sponza),
        "Larger pictures, per pixel against 1920x1080": size_checks(program, sponza),
        "A size beyond the adapter's limit": refusal_checks(program),
        "A long run with a moving camera, built-in scene, 320x180": endurance_checks(program),
    }
    for title, checks in tables.items():
        with report.attempt():
            report.checks(title, checks)


def best_start(program: Program, shot: Shot, runs: int = STARTS) -> Render:
    """The first run warms the caches of files and shaders."""
    return min((program.render(shot, 1, ".png") for _ in range(runs)), key=lambda render: render.seconds)


def scene_of(shot: Shot) -> Path:
    assert shot.scene, "the built-in scene has no file"
    return shot.scene


def start_checks(program: Program, sponza: Render) -> Iterator[Check]:
    yield Check("start, Sponza", sponza.seconds, SECONDS, most=1)
    yield Check("start, built-in scene", best_start(program, Shot()).seconds, SECONDS, most=0.5)
    yield Check("peak memory, Sponza", sponza.peak_megabytes, MEGABYTES)


def frame_checks(program: Program, sponza: Shot, timing: Timing) -> Iterator[Check]:
    yield Check("CPU time for a frame", timing.cpu_ms, MS, most=0.5)
    # A core that has slept through a long frame starts the next with cold caches.
    busy = program.bench(sponza.sized(SMALL), ["hybrid"])["hybrid"]
    yield Check("CPU time for the same frame at 320x180, with shorter waits for the GPU", busy.cpu_ms, MS)
    compute = [each for each in timing.passes if not each.gi and not each.name.startswith(RASTER_PASSES)]
    figure = f"compute passes that are not GI ({', '.join(each.name for each in compute)})"
    yield Check(figure, sum(each.median_ms for each in compute), MS, most=0.25)
    resting = program.bench(sponza.plus("--still"), ["hybrid"], STILL_FRAMES)["hybrid"]
    redrawn = sum(each.frames for each in resting.passes if each.name.startswith("shadows/"))
    yield Check("shadow maps redrawn while all rests", redrawn, COUNT, most=0)


def scene_checks(program: Program, sponza: Shot, start: Render, timing: Timing) -> Iterator[Check]:
    for name, scene in large_scenes.every(scene_of(sponza), program.scratch).items():
        most_gi = 1.5 if name == large_scenes.TENFOLD else None
        most_cpu = 2 if name in (large_scenes.TENFOLD, large_scenes.CROWDED) else None
        shot = replace(sponza, scene=scene)
        own_start, own = best_start(program, shot, 2), program.bench(shot, ["hybrid"])["hybrid"]
        yield Check(f"{name}, start", own_start.seconds, SECONDS)
        yield Check(f"{name}, start against Sponza", own_start.seconds / start.seconds, TIMES, most=11)
        yield Check(f"{name}, peak memory", own_start.peak_megabytes, MEGABYTES)
        memory = own_start.peak_megabytes / start.peak_megabytes
        yield Check(f"{name}, peak memory against Sponza", memory, TIMES, most=11)
        yield Check(f"{name}, CPU time for a frame", own.cpu_ms, MS, most=most_cpu)
        yield Check(f"{name}, hybrid's GI time", own.gi_ms, MS)
        yield Check(f"{name}, hybrid's GI time against Sponza", own.gi_ms / timing.gi_ms, TIMES, most=most_gi)


def lamp_checks(program: Program, sponza: Shot) -> Iterator[Check]:
    def lighting_ms(counts: tuple[int, int, int]) -> float:
        scene = large_scenes.with_lamps(scene_of(sponza), program.scratch / "lamps", counts)
        timing = program.bench(replace(sponza, scene=scene).plus("--still"), ["off"], STILL_FRAMES)["off"]
        return sum(each.median_ms for each in timing.passes if each.name == "direct")

    one, many = lighting_ms((1, 1, 1)), lighting_ms((16, 4, 4))
    yield Check("lighting pass, one light", one, MS)
    yield Check("lighting pass, 256 lights", many, MS)
    yield Check("lighting pass, 256 lights against one", many / one, TIMES, most=3)


def size_checks(program: Program, sponza: Shot) -> Iterator[Check]:
    still = sponza.plus("--still")
    bases = program.bench(still, TUNED, STILL_FRAMES)
    for shot in map(still.sized, SIZES):
        growth = shot.pixels / still.pixels
        for mode, own in program.bench(shot, TUNED, STILL_FRAMES).items():
            name, base = f"{mode}, {shot.size_name}", bases[mode]
            yield Check(f"{name}, frame time per pixel", own.frame_ms / base.frame_ms / growth, TIMES, most=1.5)
            yield Check(f"{name}, GI time per pixel", own.gi_ms / base.gi_ms / growth, TIMES, most=1.5)
            memory = own.gi_megabytes / base.gi_megabytes / growth
            yield Check(f"{name}, GI memory per pixel", memory, TIMES, most=MEMORY_TOLERANCE)
            yield Check(f"{name}, GI time in all", own.gi_ms, MS)
            yield Check(f"{name}, GI memory in all", own.gi_megabytes, MEGABYTES)


def refusal_checks(program: Program) -> Iterator[Check]:
    shot, picture = Shot(size=IMPOSSIBLE_SIZE), program.scratch / "refused.png"
    done = subprocess.run(program.render_command(shot, 1, picture), check=False, capture_output=True, text=True)
    errors = [line for line in done.stderr.splitlines() if line.startswith("error:") and shot.size_name in line]
    yield Check(f"{shot.size_name}, exit status", done.returncode, COUNT, least=1, most=2)
    yield Check(f"{shot.size_name}, errors that name the size", len(errors), COUNT, least=1, most=1)
    yield Check(f"{shot.size_name}, files written", int(picture.exists()), COUNT, most=0)


def endurance_checks(program: Program) -> Iterator[Check]:
    shot = Shot(size=SMALL)
    short, long = (program.render(shot.plus("--sway"), frames) for frames in (SHORT_RUN, LONG_RUN))
    broken = int((~np.isfinite(read_rgb(long.picture))).sum())
    yield Check(f"values that are not finite after {LONG_RUN:,} frames", broken, COUNT, most=0)
    yield Check(f"peak memory, {LONG_RUN:,} frames", long.peak_megabytes, MEGABYTES)
    growth = long.peak_megabytes / short.peak_megabytes
    yield Check(f"peak memory, {LONG_RUN:,} frames against {SHORT_RUN}", growth, TIMES, most=MEMORY_TOLERANCE)
    early, late = (program.bench(shot, ["hybrid"], n)["hybrid"].gi_megabytes for n in (SHORT_RUN, LONGEST_BENCH))
    yield Check(f"GI memory, {LONGEST_BENCH:,} frames against {SHORT_RUN}", late / early, TIMES, most=1)
