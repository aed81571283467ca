#!/usr/bin/env python3
"""Scores and times embedded `hybrid` beside the renderer's own, on the truth scenes."""
import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROOMS = ["cornell", "cornell-panel", "sunroom-away"]
MOST_POINTS = 1.0
MOST_SLOWDOWN = 0.15


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="the built example embedded_bench")
    parser.add_argument("data", type=Path, help="the folder that holds truth/")
    parser.add_argument("names", nargs="*", default=ROOMS)
    parser.add_argument("--scale", type=int, default=1, help="3 renders at 1920x1080")
    args = parser.parse_intermixed_args()
    folder = args.data / "truth"
    sys.path.insert(0, str(folder))
    import score  # type: ignore[import-not-found]

    cases = json.loads((folder / "cases.json").read_text())
    width, height = score.WIDTH * args.scale, score.HEIGHT * args.scale
    missed = False
    for name in args.names:
        case = cases[name]
        direct, indirect = (score.read(folder / f"{name}.{layer}.exr") for layer in ("direct", "indirect"))
        with tempfile.TemporaryDirectory() as out:
            options = ["gi.mode=hybrid", f"camera={case['camera']}", "sky.color=" + ",".join(map(str, case["sky"]))]
            command = [args.bench, folder / case["scene"], width, height, 64, *options, f"out={out}"]
            printed = subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True).stdout
            figures = []
            for way, ms in re.findall(r"^(\w+) +([\d.]+) ms", printed, re.MULTILINE):
                added = np.fromfile(Path(out, way), np.float32).reshape(height, width, 4)[..., :3]
                picture = direct + score.shrink(added, score.HEIGHT)
                error = float(score.figures(direct, indirect, direct, picture)["error"])
                figures.append((way, 100 * error, float(ms)))
        _, own_error, own_ms = figures[0]
        for way, error, ms in figures:
            miss = error > own_error + MOST_POINTS or ms > own_ms * (1 + MOST_SLOWDOWN)
            missed |= miss
            print(f"{name:18}{way:10}error {error:5.2f}%  {ms:8.3f} ms {ms / own_ms - 1:+6.1%}{'  MISSED' * miss}")
    sys.exit(missed)


if __name__ == "__main__":
    main()
