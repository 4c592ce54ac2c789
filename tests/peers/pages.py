"""The time that a report takes, and its size."""

from collections.abc import Iterator

import inputs
from harness import Places, time_and_memory
from rows import Row


def reports(places: Places) -> Iterator[Row]:
    page = places.work / "report.html"
    command = (places.target / "release/picorec", "report", "-o", page, "--threads=2")
    for name, data, target in (
        ("ML-100K", places.data / "ml-100k/u.data", 1),
        ("10M ratings", inputs.ten_million(places.work)[0], None),
    ):
        seconds, _ = time_and_memory(*command, data)
        yield Row(f"report on {name}", seconds, 2, "s", "budget", target)
        yield Row(f"report on {name}, size", page.stat().st_size / 1e6, 2, "MB", "budget", 1)
