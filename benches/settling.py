"""How soon after a cold start the error is near its settled value."""

from accuracy import points_above
from check import PERCENT, POINTS, Check
from program import Program
from report import Report
from truth import FULL_HD_SCALE, TUNED, Trial, Truth, mean

EARLY_FRAMES = {"screen": 16, "hybrid": 32}
SETTLED_FRAMES = (64, 256)


def run(_: Program, truth: Truth, report: Report) -> None:
    early = {mode: Trial((mode,), FULL_HD_SCALE, frames) for mode, frames in EARLY_FRAMES.items()}
    settled = [Trial(TUNED, FULL_HD_SCALE, frames) for frames in SETTLED_FRAMES]
    scores = truth.score([*settled, *early.values()])

    columns = {f"{mode}, {each.frames}": scores[each][mode] for mode in early for each in (early[mode], *settled)}
    rows = {case: [column[case].error for column in columns.values()] for case in truth.names}
    rows["mean"] = [mean(column).error for column in columns.values()]
    report.table(f"Error by mode and frames, {settled[0].name}", "Case", dict.fromkeys(columns, PERCENT), rows)

    def check(mode: str, later: Trial) -> Check:
        figure = f"{mode}, mean error after {early[mode].frames} frames over that after {later.frames}"
        return Check(figure, points_above(scores[early[mode]], scores[later], mode), POINTS, least=-5, most=5)

    report.checks("Targets", (check(mode, later) for mode in early for later in settled))
