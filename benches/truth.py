"""The path-traced cases, and their scores by the `score.py` that comes with them."""

import json
import os
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass
from pathlib import Path
from statistics import fmean

from program import Failure, Shot, output_of

# The folders of the two suites: still views, and scenes in play.
STILL, PLAY = "truth", "play"
HEADLINE = "sponza-nave"
SIZE = (640, 360)
# The scale at which `score.py` renders 1920x1080.
FULL_HD_SCALE = 3
TUNED = ("screen", "hybrid")
COMPARED = ("classic", *TUNED)
MOST_WORKERS = 16


@dataclass(frozen=True)
class Score:
    error: float
    energy: float
    flip: float
    direct: float


ByCase = dict[str, Score]
ByMode = dict[str, ByCase]


@dataclass(frozen=True)
class Trial:
    """The arguments of `score.py`, but for the case."""

    modes: tuple[str, ...]
    scale: int = 1
    frames: int = 64
    sway: bool = False
    settings: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        size = f"{SIZE[0] * self.scale}x{SIZE[1] * self.scale}"
        return ", ".join([size, *(["swaying"] if self.sway else []), *self.settings])

    def words(self) -> list[str]:
        words = [f"--modes={','.join(self.modes)}", f"--scale={self.scale}", f"--frames={self.frames}"]
        return words + (["--sway"] if self.sway else []) + [f"--set={each}" for each in self.settings]


def mean(scores: ByCase) -> Score:
    return Score(*map(fmean, zip(*map(astuple, scores.values()))))


class Truth:
    def __init__(self, binary: Path, shared: Path, names: Sequence[str] = (), suite: str = STILL) -> None:
        """`names` chooses among the suite's cases; by default all are scored."""
        self.binary = binary
        self.shared = shared
        self.folder = shared / suite
        self.cases = json.loads((self.folder / "cases.json").read_text())
        if unknown := [name for name in names if name not in self.cases]:
            raise Failure(f"there is no case {unknown[0]}; choose from {', '.join(self.cases)}")
        self.names: list[str] = [name for name in self.cases if name in names or not names]

    def shot(self, name: str) -> Shot:
        """A case with its camera, moment and sky, at 1920x1080."""
        case = self.cases[name]
        shot = Shot(self.folder / case["scene"], ("--camera", case["camera"], "--time", str(case.get("time", 0))))
        if "env" in case:
            return shot.plus("--env", str(self.folder / case["env"]))
        return shot.setting("sky.mode=uniform", "sky.color=" + ",".join(map(str, case["sky"])))

    def score(self, trials: Sequence[Trial], workers: int = MOST_WORKERS) -> dict[Trial, ByMode]:
        """Runs a process for each trial and case, several at a time."""
        pool = ThreadPoolExecutor(min(workers, os.cpu_count() or 1))
        try:
            jobs = {(trial, name): pool.submit(self._score, trial, name) for trial in trials for name in self.names}
            done = {key: job.result() for key, job in jobs.items()}
        finally:
            pool.shutdown(cancel_futures=True)
        return {
            trial: {mode: {name: done[trial, name][mode] for name in self.names} for mode in trial.modes}
            for trial in trials
        }

    def _score(self, trial: Trial, name: str) -> dict[str, Score]:
        # The processes fill the cores already, so FLIP and numpy get one thread each.
        environment = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "scores.json")
            script = [sys.executable, self.shared / STILL / "score.py", "--cases", self.folder / "cases.json"]
            output_of([*script, self.binary, name, *trial.words(), "--json", file], environment)
            return {mode: Score(**scores[name]) for mode, scores in json.loads(file.read_text()).items()}
