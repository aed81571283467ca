"""Runs `ssgi`, one process at a time."""

import json
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

FULL_HD = (1920, 1080)
ULTRA_HD = (3840, 2160)
# Two periods of the camera's sway.
TIMED_FRAMES = 240


class Failure(Exception):
    """A measurement could not be made."""


@dataclass(frozen=True)
class Shot:
    """What to render. Without a scene it is the built-in one."""

    scene: Path | None = None
    options: tuple[str, ...] = ()
    size: tuple[int, int] = FULL_HD

    @property
    def pixels(self) -> int:
        return self.size[0] * self.size[1]

    @property
    def size_name(self) -> str:
        return f"{self.size[0]}x{self.size[1]}"

    def plus(self, *options: str) -> "Shot":
        return replace(self, options=self.options + options)

    def setting(self, *assignments: str) -> "Shot":
        return self.plus(*(f"--set={each}" for each in assignments))

    def sized(self, size: tuple[int, int]) -> "Shot":
        return replace(self, size=size)

    def words(self) -> list[str]:
        return [*([str(self.scene)] if self.scene else []), "--size", self.size_name, *self.options]


@dataclass(frozen=True)
class Pass:
    name: str
    gi: bool
    median_ms: float
    p95_ms: float
    frames: int


@dataclass(frozen=True)
class Timing:
    """One mode's figures from `ssgi bench`."""

    gi_ms: float
    gi_p99_ms: float
    frame_ms: float
    cpu_ms: float
    gi_megabytes: float
    passes: list[Pass]

    @staticmethod
    def from_json(mode: dict[str, Any]) -> "Timing":
        passes = [Pass(p["name"], p["gi"], p["median_ms"], p["p95_ms"], p["frames"]) for p in mode["passes"]]
        if not passes:
            raise Failure("this adapter has no usable timestamps")
        megabytes = mode["gi_bytes"] / 1e6
        return Timing(mode["gi_ms"], mode["gi_p99_ms"], mode["frame_ms"], mode["cpu_ms"], megabytes, passes)


@dataclass(frozen=True)
class Render:
    """What a run of `ssgi render` cost, and its picture, which lasts until the next run."""

    seconds: float
    peak_megabytes: float
    picture: Path


def output_of(command: Sequence[str | Path], environment: Mapping[str, str] | None = None) -> str:
    done = subprocess.run(command, check=False, capture_output=True, text=True, env=environment)
    if done.returncode:
        raise Failure(f"`{shlex.join(map(str, command))}` ended with {done.returncode}: {done.stderr.strip()}")
    return done.stdout


class Program:
    def __init__(self, binary: Path, scratch: Path) -> None:
        self.binary = binary
        self.scratch = scratch

    def adapter(self) -> str:
        return str(self.figures(Shot(size=(64, 36)), ["off"], 1)["adapter"])

    def bench(self, shot: Shot, modes: Sequence[str], frames: int = TIMED_FRAMES) -> dict[str, Timing]:
        """Times the modes in one process. The camera sways unless the shot has `--still`."""
        timed = self.figures(shot, modes, frames)["modes"]
        return {mode: Timing.from_json(timed[mode]) for mode in modes}

    def render(self, shot: Shot, frames: int, suffix: str = ".exr") -> Render:
        picture = self.scratch / f"picture{suffix}"
        usage = Path(__file__).with_name("usage.py")
        seconds, peak = output_of([sys.executable, usage, *self.render_command(shot, frames, picture)]).split()
        return Render(float(seconds), int(peak) / 1e6, picture)

    def render_command(self, shot: Shot, frames: int, picture: Path) -> list[str | Path]:
        return [self.binary, "render", *shot.words(), "--frames", str(frames), "-o", picture]

    def figures(self, shot: Shot, modes: Sequence[str], frames: int) -> Any:
        """The JSON of `ssgi bench`."""
        file = self.scratch / "bench.json"
        options = ["--modes", ",".join(modes), "--frames", str(frames), "--json", str(file)]
        output_of([self.binary, "bench", *shot.words(), *options])
        return json.loads(file.read_text())
