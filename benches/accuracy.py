"""The error of each mode on each case: still, swaying, and at the other quality levels."""

from collections.abc import Iterator
from dataclasses import replace

from check import PERCENT, PLAIN, POINTS, Check
from error_targets import case_checks, mean_checks
from program import Program
from report import Report
from truth import COMPARED, FULL_HD_SCALE, TUNED, ByMode, Score, Trial, Truth, mean

SMALL = Trial(COMPARED)
LARGE = Trial(("ambient", "naive", *COMPARED), FULL_HD_SCALE)
SWAYING = {still: replace(still, modes=COMPARED, sway=True) for still in (SMALL, LARGE)}
LOW, HIGH = (Trial(TUNED, FULL_HD_SCALE, settings=(f"gi.quality={level}",)) for level in ("low", "high"))
FORMS = {"error": PERCENT, "energy": "{:.2f}", "FLIP": PLAIN}


def run(_: Program, truth: Truth, report: Report) -> None:
    scores: dict[Trial, ByMode] = {}
    for still, swaying in SWAYING.items():
        scores |= score_and_show(truth, report, [still, swaying])
        checks = [*mean_checks(still, scores[still]), *sway_checks(swaying, scores[swaying], scores[still])]
        report.checks(f"Targets, {still.name}", [*checks, *case_checks(still, scores[still])])
    scores |= score_and_show(truth, report, [LOW, HIGH])
    report.checks("Targets, quality levels", quality_checks(scores[LOW], scores[LARGE], scores[HIGH]))


def score_and_show(truth: Truth, report: Report, trials: list[Trial]) -> dict[Trial, ByMode]:
    scores = truth.score(trials)
    for trial in trials:
        show(report, trial, scores[trial])
    return scores


def show(report: Report, trial: Trial, scores: ByMode) -> None:
    def row(each: list[Score]) -> list[float]:
        return [figure for score in each for figure in (score.error, score.energy, score.flip)] + [each[0].direct]

    forms = {f"{mode} {figure}": form for mode in scores for figure, form in FORMS.items()} | {"direct": PERCENT}
    rows = {case: row([each[case] for each in scores.values()]) for case in scores[trial.modes[0]]}
    rows["mean"] = row([mean(each) for each in scores.values()])
    report.table(f"{trial.name}, {trial.frames:,} frames", "Case", forms, rows)


def points_above(scores: ByMode, others: ByMode, mode: str) -> float:
    """The difference between two mean errors, in percentage points."""
    return 100 * (mean(scores[mode]).error - mean(others[mode]).error)


def sway_checks(trial: Trial, swaying: ByMode, still: ByMode) -> Iterator[Check]:
    for mode in TUNED:
        yield Check(f"{mode}, mean error over still, {trial.name}", points_above(swaying, still, mode), POINTS, most=5)


def quality_checks(low: ByMode, medium: ByMode, high: ByMode) -> Iterator[Check]:
    yield Check("screen, low, mean error", mean(low["screen"]).error, PERCENT, most=0.70)
    for mode in TUNED:
        yield Check(f"{mode}, mean error of medium over low", points_above(medium, low, mode), POINTS, most=0)
        yield Check(f"{mode}, mean error of high over medium", points_above(high, medium, mode), POINTS, most=0)
