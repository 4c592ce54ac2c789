"""Runs the comparisons and prints them. Start it with tests/peers/run."""

import argparse
import json
import os
from dataclasses import asdict
from pathlib import Path

import algebra
import factorization
from harness import Places, Row

GROUPS = {
    "sgd-small": factorization.small_rates,
    "sgd-large": factorization.large_rates,
    "accuracy": factorization.time_to_accuracy,
    "file": factorization.file_to_model,
    "cosine": algebra.cosines,
    "pca": algebra.components,
}
LINE = "{:<52}{:>9}{:>9}  {:<12}{:<13}{:>6}{:>8}  {}"


def show(row: Row) -> None:
    figures = (f"{row.ours:.4g}", f"{row.peer:.4g}", row.unit, row.peer_name)
    verdict = "" if row.ratio >= row.target else "short"
    line = LINE.format(row.job, *figures, f"{row.ratio:.2f}", f"{row.target:.2f}", verdict)
    print(line.rstrip(), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="tests/peers/run")
    parser.add_argument("--json", action="store_true", help="print the rows as a JSON list")
    parser.add_argument("--only", choices=GROUPS, action="append", help="run only this group")
    parser.add_argument("--target", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    places = Places(Path(os.environ["PICOREC_DATA"]), arguments.target)
    rows = (row for name in arguments.only or GROUPS for row in GROUPS[name](places))
    if arguments.json:
        print(json.dumps([{**asdict(row), "ratio": row.ratio} for row in rows], indent=2))
        return
    print(LINE.format("job", "ours", "peer", "unit", "against", "ratio", "target", "").rstrip())
    for row in rows:
        show(row)


if __name__ == "__main__":
    main()
