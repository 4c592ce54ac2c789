"""A row of results, and the command line and printing that both benchmarks share."""

import argparse
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

LINE = "{:<56}{:>10}{:>10}  {:<13}{:<14}{:>6}{:>8}  {}"


@dataclass
class Row:
    job: str
    ours: float
    peer: float
    unit: str
    against: str
    # How many times better than the peer picorec is to be; None for a row that only informs.
    target: float | None

    @property
    def ratio(self) -> float:
        """Above 1 where picorec leads."""
        return self.ours / self.peer if self.unit.endswith("/s") else self.peer / self.ours

    @property
    def is_short(self) -> bool:
        return self.target is not None and self.ratio < self.target


def parser(program: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=program)
    parser.add_argument("--json", action="store_true", help="print the rows as a JSON list")
    parser.add_argument("--target", type=Path, required=True, help=argparse.SUPPRESS)
    return parser


def show(rows: Iterable[Row], as_json: bool) -> None:
    if as_json:
        print(json.dumps([{**asdict(row), "ratio": row.ratio} for row in rows], indent=2))
        return
    print(LINE.format("job", "ours", "peer", "unit", "against", "ratio", "target", "").rstrip())
    for row in rows:
        figures = (f"{x:.0f}" if x >= 1000 else f"{x:.4g}" for x in (row.ours, row.peer))
        target = "" if row.target is None else f"{row.target:.2f}"
        verdict = (f"{row.ratio:.2f}", target, "short" if row.is_short else "")
        print(LINE.format(row.job, *figures, row.unit, row.against, *verdict).rstrip(), flush=True)
