"""The table of recorded figures, and the limits that follow from it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

# A figure may exceed its record by this share of it.
MARGIN = 0.1
UNGATED = "-"

# By case, as SUITE/NAME, and then by figure, as MODE.FIGURE.
Table = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Gate:
    case: str
    figure: str
    recorded: float
    value: float

    @property
    def limit(self) -> float:
        return self.recorded * (1 + MARGIN)

    @property
    def is_passed(self) -> bool:
        return self.value <= self.limit

    @property
    def is_loose(self) -> bool:
        """Whether the figure has improved so much that it could grow by a fifth unnoticed."""
        return self.limit > 1.2 * self.value

    def __str__(self) -> str:
        return f"{self.case}, {self.figure}: {self.value:.3g}; recorded {self.recorded:.3g}, limit {self.limit:.3g}"


def parse(text: str) -> Table:
    (_, *figures), *rows = (line.split() for line in text.splitlines() if line.strip())
    return {
        case: {figure: float(cell) for figure, cell in zip(figures, cells, strict=True) if cell != UNGATED}
        for case, *cells in rows
    }


def written(table: Table) -> str:
    figures = list(dict.fromkeys(figure for row in table.values() for figure in row))
    lines = [["case", *figures]]
    lines += [[case, *(f"{row[f]:#.3g}" if f in row else UNGATED for f in figures)] for case, row in table.items()]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "".join("  ".join(map(str.ljust, line, widths)).rstrip() + "\n" for line in lines)


def gates(recorded: Table, measured: Mapping[str, Mapping[str, float]]) -> Iterator[Gate]:
    """One for each recorded figure of each case that was measured."""
    for case, values in measured.items():
        for figure, record in recorded[case].items():
            yield Gate(case, figure, record, values[figure])
