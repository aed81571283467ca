"""The room that Direct3D 12 and Vulkan both render, and the comparison of their pictures.

usage: pictures.py scene FILE.glb | compare FOLDER MODE...
"""

import math
import sys
from pathlib import Path

import cornell
import flip_evaluator  # type: ignore[import-untyped]
from glb import Document, Material
from shapes import sphere

LAMPS = 20
MOST_FLIP = 0.03


def room() -> Document:
    """The Cornell box, with a ball of glass, and a ring of lamps beside its own."""
    document = cornell.build()
    document.place("glass ball", {Material("glass", (0.8, 0.9, 1), 0.05, glass=0.4): sphere(0.2, 16)}, (-0.5, 0.2, 0.6))
    for index in range(1, LAMPS):
        cos, sin = math.cos(index * math.tau / LAMPS), math.sin(index * math.tau / LAMPS)
        color = (0.6 + 0.4 * cos, 0.6 + 0.4 * sin, 0.6 - 0.4 * cos)
        document.light("point", color, 4, at=(0.85 * cos, 0.7 + 0.3 * (index % 4), 0.85 * sin))
    return document


def compare(folder: Path, modes: list[str]) -> bool:
    failed = 0
    for mode in modes:
        vulkan, direct3d = (folder / f"{mode}.{backend}.png" for backend in ("vulkan", "dx12"))
        flip = flip_evaluator.evaluate(str(vulkan), str(direct3d), "LDR")[1] if direct3d.exists() else math.inf
        print(f"{mode:<10} FLIP {flip:.4f} (at most {MOST_FLIP})")
        failed += not flip <= MOST_FLIP
    print(f"Direct3D: {len(modes) - failed} passed, {failed} failed")
    return failed == 0


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["scene", file]:
            Path(file).write_bytes(room().to_bytes())
        case ["compare", folder, *modes] if modes:
            sys.exit(not compare(Path(folder), modes))
        case _:
            sys.exit(__doc__)
