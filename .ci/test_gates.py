"""Checks that every gate in the table can fail."""

import math
import unittest
from pathlib import Path

from gates import Gate, gates, parse, written

TEXT = Path(__file__).with_name("gates.txt").read_text()
RECORDED = parse(TEXT)


def scaled_by(factor: float) -> list[Gate]:
    measured = {case: {figure: value * factor for figure, value in row.items()} for case, row in RECORDED.items()}
    return [gate for gate in gates(RECORDED, measured) if gate.recorded > 0]


class Gates(unittest.TestCase):
    def test_the_recorded_figures_pass(self) -> None:
        self.assertEqual({(gate.is_passed, gate.is_loose) for gate in scaled_by(1)}, {(True, False)})

    def test_every_figure_fails_once_it_is_a_fifth_worse_or_no_number(self) -> None:
        for factor in (1.2, math.nan):
            self.assertEqual({gate.is_passed for gate in scaled_by(factor)}, {False})

    def test_a_record_of_zero_allows_no_error(self) -> None:
        passed = [Gate("truth/dark", "off.direct", 0, value).is_passed for value in (0, 1e-6, math.nan)]
        self.assertEqual(passed, [True, False, False])

    def test_a_better_figure_passes_and_asks_for_a_new_record(self) -> None:
        self.assertEqual({(gate.is_passed, gate.is_loose) for gate in scaled_by(0.8)}, {(True, True)})

    def test_the_table_is_written_as_it_was_read(self) -> None:
        self.assertEqual(written(RECORDED), TEXT)


if __name__ == "__main__":
    unittest.main()
