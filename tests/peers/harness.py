"""What every comparison shares: where things are, timing, and a row of results."""

import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Row:
    job: str
    ours: float
    peer: float
    unit: str
    peer_name: str
    # How many times better than the peer picorec is to be.
    target: float

    @property
    def ratio(self) -> float:
        """Above 1 where picorec leads."""
        return self.ours / self.peer if self.unit.endswith("/s") else self.peer / self.ours


@dataclass
class Places:
    data: Path
    target: Path

    @property
    def work(self) -> Path:
        return self.target / "peers"

    def ours(self, job: str, data: Path, **flags: object) -> tuple[float, Any]:
        """The best time of one of the jobs in ours.rs, and its result."""
        command = [self.target / "release/examples/peers", job, data]
        command += [f"--{name}={value}" for name, value in flags.items()]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(done.stderr)
        answer = json.loads(done.stdout)
        return answer["seconds"], answer["result"]


def best_time(work: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def in_turns(rounds: int, *timers: Callable[[], float]) -> list[float]:
    """The best of each timer. They take turns, so that a busy spell falls on all alike."""
    times = [[timer() for timer in timers] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]
