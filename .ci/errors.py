"""Scores classic, screen and hybrid at 640x360, and fails if a figure misses its target.

The targets for means apply only when every case is scored.
"""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "benches"))

from accuracy import SMALL, show
from error_targets import case_checks, mean_checks
from program import Failure
from report import Report
from truth import Truth

# A software rasteriser uses every core; a second process fills the time that the first spends loading.
WORKERS = 2


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the ssgi program")
    parser.add_argument("shared", type=Path, help="the folder that holds truth/ and scenes/")
    parser.add_argument("cases", nargs="*", metavar="CASE", help="the cases to score (default: all)")
    args = parser.parse_args()

    truth = Truth(args.binary, args.shared, args.cases)
    scores = truth.score([SMALL], WORKERS)[SMALL]
    report = Report("Errors against the path-traced truth")
    show(report, SMALL, scores)
    means = mean_checks(SMALL, scores) if truth.is_complete else ()
    checks = [*means, *case_checks(SMALL, scores)]
    report.checks("Targets", checks)

    missed = [check for check in checks if not check.is_met]
    for check in missed:
        print(f"error: {check}", file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError) as error:
        sys.exit(f"error: {error}")
