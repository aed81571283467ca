"""The time and memory of every mode on the headline case, with the camera swaying."""

from collections.abc import Iterator

from check import COUNT, MEGABYTES, MS, PLAIN, TIMES, Check
from program import ULTRA_HD, Program, Timing
from report import Report
from truth import COMPARED, HEADLINE, TUNED, Truth

MODES = ("off", "ambient", "naive", *COMPARED, "reference")
# Each undoes one of the two optimisations that `classic` has over `naive`.
UNDONE = ("ssgi.march=world", "ssgi.denoise=2d")
CLEARLY_FASTER = 0.85

Timings = dict[str, Timing]


def run(program: Program, truth: Truth, report: Report) -> None:
    shot = truth.shot(HEADLINE)
    timings = program.bench(shot, MODES)
    show(report, f"{HEADLINE}, {shot.size_name}", timings)
    for mode, timing in timings.items():
        show_passes(report, mode, timing)
    report.checks("Targets", headline_checks(timings))

    slower = {f"classic, {each}": program.bench(shot.setting(each), ["classic"])["classic"] for each in UNDONE}
    show_optimisations(report, {"classic": timings["classic"], **slower, "naive": timings["naive"]})

    low, high = (program.bench(shot.setting(f"gi.quality={level}"), TUNED) for level in ("low", "high"))
    levels = {"low": low, "medium": timings, "high": high}
    show(report, "Quality levels", {f"{mode}, {level}": levels[level][mode] for mode in TUNED for level in levels})

    large = program.bench(shot.sized(ULTRA_HD), COMPARED)
    show(report, f"{HEADLINE}, 3840x2160", large)
    checks = [
        Check("screen, low, GI time", low["screen"].gi_ms, MS, most=0.12),
        Check("screen, 3840x2160, GI time", large["screen"].gi_ms, MS, most=0.9),
        Check("hybrid, 3840x2160, GI time", large["hybrid"].gi_ms, MS, most=0.80),
    ]
    for mode in TUNED:
        share = low[mode].gi_ms / timings[mode].gi_ms
        checks.append(Check(f"{mode}, low, GI time against medium", share, TIMES, most=CLEARLY_FASTER))
    report.checks("Targets at other settings", checks)


def show(report: Report, title: str, timings: Timings) -> None:
    forms = {"GI ms": PLAIN, "GI p99 ms": PLAIN, "GI MB": "{:.1f}", "frame ms": PLAIN, "CPU ms": PLAIN}
    rows = {name: [t.gi_ms, t.gi_p99_ms, t.gi_megabytes, t.frame_ms, t.cpu_ms] for name, t in timings.items()}
    report.table(title, "Mode", forms, rows)


def show_passes(report: Report, mode: str, timing: Timing) -> None:
    """`off` shows the passes that all modes have, and the others only their own."""
    passes = [each for each in timing.passes if each.gi or mode == "off"]
    # Numbered, because a frame may run a pass twice.
    rows = {f"{number}. {p.name}": [p.median_ms, p.p95_ms, p.frames] for number, p in enumerate(passes, 1)}
    report.table(f"Passes of {mode}", "Pass", {"median ms": PLAIN, "p95 ms": PLAIN, "frames": COUNT}, rows)


def show_optimisations(report: Report, timings: Timings) -> None:
    rows = {name: [each.gi_ms, each.gi_ms / timings["classic"].gi_ms] for name, each in timings.items()}
    title = "The two optimisations of classic (published: naive takes 4 times as long)"
    report.table(title, "Mode", {"GI ms": PLAIN, "against classic": TIMES}, rows)


def headline_checks(timings: Timings) -> Iterator[Check]:
    for mode, ms, share, megabytes in (("screen", 0.15, 0.5, 64), ("hybrid", 0.29, 1.25, 128)):
        own = timings[mode]
        yield Check(f"{mode}, GI time", own.gi_ms, MS, most=ms)
        yield Check(f"{mode}, GI time against classic", own.gi_ms / timings["classic"].gi_ms, TIMES, most=share)
        yield Check(f"{mode}, GI memory", own.gi_megabytes, MEGABYTES, most=megabytes)
