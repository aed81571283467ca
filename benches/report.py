"""Prints figures as Markdown, and keeps them as JSON."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from check import Check
from program import Failure


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    table = "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)
    print(f"### {title}\n\n{table}\n", flush=True)


class Report:
    def __init__(self, title: str, file: Path | None = None) -> None:
        self.title = title
        self.file = file
        self.sections: dict[str, dict[str, object]] = {}
        self.tables: dict[str, object] = {}
        self.targets: list[Check] = []
        self.failures: list[str] = []
        self._save()
        print(f"# {title}\n", flush=True)

    def begin(self, section: str) -> None:
        self.tables = self.sections.setdefault(section, {})
        print(f"## {section}\n", flush=True)

    def table(self, title: str, corner: str, forms: Mapping[str, str], rows: Mapping[str, Sequence[float]]) -> None:
        """`forms` has each column's name and the way its numbers are written."""
        written = ([name, *map(str.format, forms.values(), row)] for name, row in rows.items())
        print_table(title, [corner, *forms], written)
        self.tables[title] = {name: dict(zip(forms, row, strict=True)) for name, row in rows.items()}
        self._save()

    def checks(self, title: str, checks: Iterable[Check]) -> None:
        checks = list(checks)
        rows = ([each.figure, each.measured, each.target, verdict(each)] for each in checks)
        print_table(title, ["Figure", "Measured", "Target", "Met"], rows)
        self.targets += [each for each in checks if each.has_target]
        self.tables[title] = [asdict(each) | {"met": each.is_met if each.has_target else None} for each in checks]
        self._save()

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Reports a measurement that fails, so that the others are still made."""
        try:
            yield
        except Failure as failure:
            print(f"Failed: {failure}\n", flush=True)
            self.failures.append(str(failure))
            self._save()

    def summarise(self) -> None:
        missed = [each for each in self.targets if not each.is_met]
        met = f"{len(self.targets) - len(missed)} of {len(self.targets)} targets are met."
        print(f"## Summary\n\n{met} Measurements that failed: {len(self.failures)}.\n")
        for each in missed:
            print(f"- {each}")

    def _save(self) -> None:
        if self.file:
            whole = {"title": self.title, "sections": self.sections, "failures": self.failures}
            self.file.write_text(json.dumps(whole, indent=1) + "\n")


def verdict(check: Check) -> str:
    return "" if not check.has_target else "yes" if check.is_met else "**no**"
