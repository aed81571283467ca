"""A figure and its target."""

import math
from dataclasses import dataclass

MS = "{:.3f} ms"
SECONDS = "{:.2f} s"
MEGABYTES = "{:.1f} MB"
PERCENT = "{:.1%}"
POINTS = "{:+.1f} points"
TIMES = "{:.2f}x"
PLAIN = "{:.3f}"
COUNT = "{:,.0f}"


@dataclass(frozen=True)
class Check:
    """`form` writes the value and its limits. Without limits the figure is only reported."""

    figure: str
    value: float
    form: str
    least: float | None = None
    most: float | None = None

    @property
    def has_target(self) -> bool:
        return self.least is not None or self.most is not None

    @property
    def is_met(self) -> bool:
        least = -math.inf if self.least is None else self.least
        return least <= self.value <= (math.inf if self.most is None else self.most)

    @property
    def measured(self) -> str:
        return self.form.format(self.value)

    @property
    def target(self) -> str:
        if self.least is not None and self.most is not None:
            return " to ".join(dict.fromkeys(map(self.form.format, (self.least, self.most))))
        limits = (("at least", self.least), ("at most", self.most))
        return "".join(f"{words} {self.form.format(limit)}" for words, limit in limits if limit is not None)

    def __str__(self) -> str:
        return f"{self.figure}: {self.measured}; the target is {self.target}"
