"""The limits on error with a still camera and default settings."""

from collections.abc import Iterator

from check import PERCENT, PLAIN, Check
from truth import FULL_HD_SCALE, ByCase, ByMode, Trial, mean

REAL_SCENES = ("sponza-nave", "sponza-aisle", "staircase")
# Limits for single cases, tighter than their mode's.
SCREEN_ERRORS = {"cornell": 0.25, "cornell-panel": 0.25}
HYBRID_ERRORS = {"neighbours": 0.08}
# How far `screen` may lie above `classic`, or above no GI at all.
SCREEN_MARGIN = 0.02


def case_checks(trial: Trial, scores: ByMode) -> Iterator[Check]:
    yield from baseline_checks(trial, scores["classic"])
    yield from screen_checks(trial, scores["screen"], scores["classic"])
    yield from hybrid_checks(trial, scores["hybrid"])


def mean_checks(trial: Trial, scores: ByMode) -> Iterator[Check]:
    """These hold for the mean over all cases."""
    full_hd = trial.scale >= FULL_HD_SCALE
    screen, hybrid = mean(scores["screen"]), mean(scores["hybrid"])
    yield Check(f"screen, mean error, {trial.name}", screen.error, PERCENT, most=0.58)
    yield Check(f"hybrid, mean error, {trial.name}", hybrid.error, PERCENT, most=0.045 if full_hd else 0.15)
    if full_hd:
        yield Check(f"hybrid, mean FLIP, {trial.name}", hybrid.flip, PLAIN, most=0.08)


def baseline_checks(trial: Trial, classic: ByCase) -> Iterator[Check]:
    # `direct` scores the render without GI, so it is the same for every mode.
    for case, score in classic.items():
        yield Check(f"direct, {case}, {trial.name}", score.direct, PERCENT, most=0.12 if case in REAL_SCENES else 0.03)
    if "cornell" in classic:
        yield Check(f"classic, energy, cornell, {trial.name}", classic["cornell"].energy, PLAIN, least=0.2)


def screen_checks(trial: Trial, screen: ByCase, classic: ByCase) -> Iterator[Check]:
    for case, score in screen.items():
        most = min(classic[case].error, 1.0) + SCREEN_MARGIN
        most = min(most, SCREEN_ERRORS.get(case, most))
        yield Check(f"screen, error, {case}, {trial.name}", score.error, PERCENT, most=most)
        yield Check(f"screen, FLIP against classic's, {case}, {trial.name}", score.flip, PLAIN, most=classic[case].flip)


def hybrid_checks(trial: Trial, hybrid: ByCase) -> Iterator[Check]:
    most = 0.20 if trial.scale >= FULL_HD_SCALE else 0.30
    for case, score in hybrid.items():
        yield Check(f"hybrid, error, {case}, {trial.name}", score.error, PERCENT, most=HYBRID_ERRORS.get(case, most))
        yield Check(f"hybrid, energy, {case}, {trial.name}", score.energy, PLAIN, least=0.9, most=1.1)
