"""Measures the renderer on a GPU, and prints Markdown tables with each figure beside its target.

Needs numpy, OpenEXR and flip-evaluator. The exit status is 1 if a measurement failed; a missed target is only reported.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import accuracy
import cases
import materials
import modes
import play
import reference
import scaling
import sequences
import settling
from program import Failure, Program
from report import Report
from truth import Truth

Section = Callable[[Program, Truth, Report], None]

SECTIONS: dict[str, Section] = {
    "modes": modes.run,
    "play": play.run,
    "cases": cases.run,
    "materials": materials.run,
    "errors": accuracy.run,
    "settling": settling.run,
    "reference": reference.run,
    "scaling": scaling.run,
    "sequences": sequences.run,
}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of ssgi")
    parser.add_argument("shared", type=Path, help="the folder that holds truth/, play/ and scenes/")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the figures here, after each table")
    args = parser.parse_intermixed_args()
    if unknown := [name for name in args.sections if name not in SECTIONS]:
        parser.error(f"there is no section {unknown[0]}; choose from {', '.join(SECTIONS)}")
    return args


def run_section(name: str, program: Program, truth: Truth, report: Report) -> None:
    start = time.perf_counter()
    report.begin(name)
    with report.attempt():
        SECTIONS[name](program, truth, report)
    print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr, flush=True)


def main() -> int:
    args = arguments()
    with tempfile.TemporaryDirectory() as scratch:
        program = Program(args.binary, Path(scratch))
        truth = Truth(args.binary, args.shared)
        report = Report(program.adapter(), args.json)
        for name in args.sections or SECTIONS:
            run_section(name, program, truth, report)
    report.summarise()
    return 1 if report.failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as error:
        sys.exit(f"error: {error}")
