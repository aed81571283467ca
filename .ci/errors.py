"""Scores the cases of gates.txt at 640x360, and fails if a figure is over a tenth above its record there.

To gate another case or figure, add a row or column of zeros to that table and run with --record.
"""

import argparse
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "benches"))

from gates import Table, gates, parse, written
from program import Failure, output_of
from truth import FULL_HD_SCALE, Trial, Truth

RECORDS = Path(__file__).with_name("gates.txt")
# A software rasteriser uses every core; a second process fills the time that the first spends loading.
WORKERS = 2


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the ssgi program")
    parser.add_argument("shared", type=Path, help="the folder that holds truth/, play/ and scenes/")
    parser.add_argument("cases", nargs="*", metavar="CASE", help="the cases to score (default: all)")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="a console variable")
    parser.add_argument("--record", action="store_true", help=f"write the figures to {RECORDS.name}")
    return parser.parse_intermixed_args()


def proportional_rays(binary: Path) -> str:
    """As many world rays per pixel as the default gives at 1920x1080, so that as many pixels share each."""
    defaults = {each["name"]: each["default"] for each in json.loads(output_of([binary, "cvars", "--json"]))}
    return f"hybrid.rays={int(defaults['hybrid.rays']) // FULL_HD_SCALE**2}"


def chosen(recorded: Table, names: list[str]) -> list[str]:
    cases = {case.partition("/")[2]: case for case in recorded}
    if unknown := [name for name in names if name not in cases]:
        raise Failure(f"there is no gate for {unknown[0]}; choose from {', '.join(cases)}")
    return [case for name, case in cases.items() if name in names or not names]


def measure(args: argparse.Namespace, recorded: Table) -> Table:
    settings = (proportional_rays(args.binary), *args.set)

    def row(case: str) -> dict[str, float]:
        suite, _, name = case.partition("/")
        figures = {figure: figure.split(".") for figure in recorded[case]}
        trial = Trial(tuple(dict.fromkeys(mode for mode, _ in figures.values())), settings=settings)
        scores = Truth(args.binary, args.shared, [name], suite).score([trial])[trial]
        return {figure: getattr(scores[mode][name], field) for figure, (mode, field) in figures.items()}

    cases = chosen(recorded, args.cases)
    with ThreadPoolExecutor(WORKERS) as pool:
        return dict(zip(cases, pool.map(row, cases), strict=True))


def main() -> int:
    args = arguments()
    recorded = parse(RECORDS.read_text())
    measured = measure(args, recorded)
    print(written(measured), end="", flush=True)
    if args.record:
        RECORDS.write_text(written(recorded | measured))
        return 0

    results = list(gates(recorded, measured))
    for gate in results:
        if not gate.is_passed:
            print(f"error: {gate}", file=sys.stderr)
        elif gate.is_loose:
            print(f"warning: {gate}; tighten it with --record", file=sys.stderr)
    return 0 if all(gate.is_passed for gate in results) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failure, OSError, ValueError) as error:
        sys.exit(f"error: {error}")
