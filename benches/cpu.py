"""Measures what a frame costs the CPU before any driver, on wgpu's back end that does nothing. It needs no GPU."""

import argparse
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import large_scenes
from check import MEGABYTES, MS
from program import Failure, Program, Shot
from report import Report
from truth import HEADLINE, Truth

FRAMES = 1000
RUNS = 3
LENGTHS = (500, 10_000, 100_000)


def measure(program: Program, sponza: Shot, report: Report) -> None:
    assert sponza.scene, "a case has a file"
    rows = {}
    for name, scene in {"Sponza": sponza.scene, **large_scenes.every(sponza.scene, program.scratch)}.items():
        shot = replace(sponza, scene=scene)
        runs = [program.figures(shot, ["hybrid"], FRAMES)["modes"]["hybrid"] for _ in range(RUNS)]
        rows[name] = [min(run[figure] for run in runs) for figure in ("cpu_ms", "frame_ms")]
    report.table("A frame of hybrid", "Scene", {"Declare, record and submit": MS, "With animation": MS}, rows)

    swaying = Shot(size=(320, 180)).plus("--sway")
    peaks = {f"{frames:,}": [program.render(swaying, frames).peak_megabytes] for frames in LENGTHS}
    report.table("A long run of the built-in scene", "Frames", {"Peak memory": MEGABYTES}, peaks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="ssgi from `cargo build --release --features wgpu/noop`")
    parser.add_argument("shared", type=Path, help="the folder that holds truth/")
    args = parser.parse_args()
    os.environ.update(WGPU_BACKEND="noop", WGPU_NOOP_BACKEND="1")
    with tempfile.TemporaryDirectory() as scratch:
        program = Program(args.binary, Path(scratch))
        measure(program, Truth(args.binary, args.shared).shot(HEADLINE), Report(program.adapter()))


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError) as error:
        sys.exit(f"error: {error}")
