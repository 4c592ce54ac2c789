"""What every comparison shares: where things are, timing, and the model file."""

import json
import os
import struct
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Places:
    data: Path
    target: Path

    @classmethod
    def around(cls, target: Path) -> "Places":
        return cls(Path(os.environ["PICOREC_DATA"]).resolve(), target.resolve())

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


def time_and_memory(*command: object) -> tuple[float, float]:
    """Seconds and peak MiB. A child of this process would start out counting this one's memory."""
    timed = ["/usr/bin/time", "-f", "%e %M", *map(str, command)]
    report = subprocess.run(timed, capture_output=True, text=True, check=True).stderr
    seconds, kibibytes = report.split()[-2:]
    return float(seconds), int(kibibytes) / 1024


def in_turns(rounds: int, *timers: Callable[[], float]) -> list[float]:
    """The best of each timer. They take turns, so that a busy spell falls on all alike."""
    times = [[timer() for timer in timers] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def sections(image: bytes) -> dict[bytes, slice]:
    """Where each section's values lie in a model file."""
    found, start = {}, 48
    while start < len(image) - 4:
        tag, length = struct.unpack_from("<4s4xQ", image, start)
        found[tag] = slice(start + 16, start + 16 + length)
        start += 16 + length + -length % 16
    return found
