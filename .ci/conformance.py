"""Renders every sample glTF file, and compares each compressed form of a model with its plain form.

Usage: conformance.py SSGI SHARED [--pictures DIR]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import flip_evaluator
import numpy as np
from numpy.typing import NDArray
from PIL import Image

# Small and short: a software rasteriser must get through all files in a few minutes.
OPTIONS = ["--size", "240x180", "--frames", "4", "--set", "gi.mode=ambient", "--set", "shadow.size=512"]
TIMEOUT_SECONDS = 300
# Mean FLIP error. Draco, meshopt, Basis and WebP are all lossy.
TOLERANCE = 0.012
# A folder or file name with one of these words holds a compressed form.
COMPRESSIONS = ("draco", "meshopt", "quantized", "ktx2", "webp")


def find_files(shared: Path) -> list[Path]:
    """The files to render, relative to `shared`."""
    files = (path for folder in ("scenes", "conformance") for path in sorted((shared / folder).rglob("*")))
    return [path.relative_to(shared) for path in files if path.suffix.lower() in (".gltf", ".glb")]


def is_compressed(file: Path) -> bool:
    return any(word in "/".join(file.parts[2:]).lower() for word in COMPRESSIONS)


def plain_form(file: Path, files: list[Path]) -> Path | None:
    """The first uncompressed file in the same model's folder."""
    return next((other for other in files if other.parts[:2] == file.parts[:2] and not is_compressed(other)), None)


def picture_of(file: Path, pictures: Path) -> Path:
    return pictures / ("+".join(file.parts[1:]) + ".png")


def render(ssgi: Path, file: Path, picture: Path) -> str | None:
    """Returns what went wrong, if anything did."""
    command = [str(ssgi), "render", str(file), "-o", str(picture), *OPTIONS]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        return f"{file}: not done after {TIMEOUT_SECONDS} s"
    return f"{file}: exit status {done.returncode}\n{done.stderr}" if done.returncode else None


def read(picture: Path) -> NDArray[np.float32]:
    return np.asarray(Image.open(picture).convert("RGB"), dtype=np.float32) / 255


def compare(files: list[Path], pictures: Path) -> list[str]:
    """Prints each compressed form's error, and returns the failures."""
    failures = []
    for file in filter(is_compressed, files):
        if plain := plain_form(file, files):
            _, error, _ = flip_evaluator.evaluate(*(read(picture_of(each, pictures)) for each in (plain, file)), "LDR")
            print(f"FLIP {error:.4f}  {file}")
            if not error <= TOLERANCE:
                failures.append(f"{file}: FLIP {error:.4f} against {plain} is above {TOLERANCE}")
    return failures


def check(ssgi: Path, shared: Path, pictures: Path) -> list[str]:
    files = find_files(shared)
    if not files:
        return [f"{shared}: no glTF files in conformance/ or scenes/"]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda file: render(ssgi, shared / file, picture_of(file, pictures)), files)
        failures = [failure for failure in results if failure]
    print(f"{len(files) - len(failures)} of {len(files)} files rendered")
    return failures or compare(files, pictures)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ssgi", type=Path, help="the program")
    parser.add_argument("shared", type=Path, help="the folder that holds conformance/ and scenes/")
    parser.add_argument("--pictures", type=Path, help="keep the pictures in this folder")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        pictures = arguments.pictures or Path(scratch)
        pictures.mkdir(parents=True, exist_ok=True)
        failures = check(arguments.ssgi.resolve(), arguments.shared, pictures)
    for failure in failures:
        print(failure, file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
