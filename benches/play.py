"""The error and GI time of `screen` and `hybrid` on the scenes in play, at 1920x1080."""

from collections.abc import Iterator
from statistics import fmean

from check import MS, PERCENT, PLAIN, Check
from program import Program, Timing
from report import Report
from truth import FULL_HD_SCALE, PLAY, TUNED, ByCase, Trial, Truth, mean

TRIAL = Trial(TUNED, FULL_HD_SCALE)
FORMS = {"error": PERCENT, "energy": "{:.2f}", "FLIP": PLAIN, "GI ms": PLAIN}
# As long as `score.py` plays a scene. A longer run would leave the motion that is scored.
TIMED_FRAMES = 120
MANY_LAMPS = "lamps"


def run(program: Program, still: Truth, report: Report) -> None:
    truth = Truth(still.binary, still.shared, suite=PLAY)
    scores = truth.score([TRIAL])[TRIAL]
    timings = {name: program.bench(truth.shot(name), TUNED, TIMED_FRAMES) for name in truth.names}
    times = {mode: {name: each[mode].gi_ms for name, each in timings.items()} for mode in TUNED}
    for mode in TUNED:
        show(report, mode, scores[mode], times[mode])
    checks = [*hybrid_checks(scores["hybrid"], times["hybrid"]), *screen_checks(scores["screen"])]
    report.checks("Targets in play", [*checks, direct_check(timings[MANY_LAMPS]["hybrid"])])


def show(report: Report, mode: str, scores: ByCase, times: dict[str, float]) -> None:
    scores, times = scores | {"mean": mean(scores)}, times | {"mean": fmean(times.values())}
    rows = {case: [score.error, score.energy, score.flip, times[case]] for case, score in scores.items()}
    report.table(f"{mode} in play, {TRIAL.name}", "Case", FORMS, rows)


def hybrid_checks(scores: ByCase, times: dict[str, float]) -> Iterator[Check]:
    yield Check("hybrid, mean error", mean(scores).error, PERCENT, most=0.075)
    yield Check("hybrid, mean FLIP", mean(scores).flip, PLAIN, most=0.085)
    yield Check("hybrid, mean GI time", fmean(times.values()), MS, most=0.33)
    for case, score in scores.items():
        yield Check(f"hybrid, error, {case}", score.error, PERCENT, most=0.13)
        yield Check(f"hybrid, GI time, {case}", times[case], MS, most=0.45)


def screen_checks(scores: ByCase) -> Iterator[Check]:
    yield Check("screen, mean error", mean(scores).error, PERCENT, most=0.50)
    for case, score in scores.items():
        # No GI at all scores 100%.
        yield Check(f"screen, error, {case}", score.error, PERCENT, most=1.0)


def direct_check(timing: Timing) -> Check:
    milliseconds = sum(each.median_ms for each in timing.passes if each.name == "direct")
    return Check(f"direct light, {MANY_LAMPS}", milliseconds, MS, most=0.4)
