"""SGD beside LIBMF."""

import itertools
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import inputs
import numpy as np
from harness import Places, best_time, in_turns, time_and_memory
from libmf import Libmf
from rows import Row

RANKS = (8, 16, 32, 64)
GOAL_RMSE = 0.92


def rate_rows(
    places: Places, name: str, path: Path, nodes: np.ndarray, threads: int, target: float
) -> Iterator[Row]:
    """Each side's rate is from the time that extra epochs add, which leaves its set-up out."""
    libmf = Libmf(places.work / "libmf.so", nodes)
    small = len(nodes) < 1_000_000
    few, many, repeats, rounds = (10, 50, 3, 3) if small else (2, 12, 1, 2)
    # LIBMF needs more than two bins to a thread, and is fastest near one of these.
    bin_counts = (3, 4, 8) if small else (8, 20)

    def ours(rank: int, epochs: int) -> float:
        flags = {"rank": rank, "epochs": epochs, "threads": threads, "repeats": repeats}
        return places.ours("train", path, **flags)[0]

    def peer(rank: int, bins: int, epochs: int) -> float:
        train = partial(libmf.train, rank=rank, epochs=epochs, threads=threads, bins=bins)
        return best_time(train, repeats)

    for rank in RANKS:
        sides = [partial(ours, rank), *(partial(peer, rank, bins) for bins in bin_counts)]
        times = in_turns(rounds, *(partial(side, n) for side in sides for n in (few, many)))
        millions = len(nodes) * (many - few) / 1e6
        ours_rate, *peer_rates = millions / (np.array(times[1::2]) - times[::2])
        job = f"SGD on {name}, rank {rank}" + (f", {threads} threads" if threads > 1 else "")
        yield Row(job, ours_rate, max(peer_rates), "M updates/s", "LIBMF", target)


def small_rates(places: Places) -> Iterator[Row]:
    path = places.data / "ml-100k/u1.base"
    yield from rate_rows(places, "u1.base", path, inputs.movielens(path), 1, 3)


def large_rates(places: Places) -> Iterator[Row]:
    path, nodes = inputs.ten_million(places.work)
    for threads in (1, 2):
        yield from rate_rows(places, "10M ratings", path, nodes, threads, 2)


def time_to_accuracy(places: Places) -> Iterator[Row]:
    """picorec runs its default settings. LIBMF gets the quickest of a grid, judged on u1.test."""
    base, test = (places.data / f"ml-100k/u1.{part}" for part in ("base", "test"))
    libmf = Libmf(places.work / "libmf.so", inputs.movielens(base))
    test_nodes = inputs.movielens(test)

    def peer_reaches(settings: dict[str, float], epochs: int) -> bool:
        libmf.train(**settings, epochs=epochs)
        return libmf.rmse(test_nodes) <= GOAL_RMSE

    peer_runs = []
    for rank, eta, weight in itertools.product((16, 32, 64), (0.1, 0.2, 0.4), (0.08, 0.1, 0.12)):
        settings = {"rank": rank, "eta": eta, "p2": weight, "q2": weight, "threads": 1, "bins": 4}
        epochs = next(filter(partial(peer_reaches, settings), range(6, 42, 2)), None)
        if epochs is not None:
            epochs -= peer_reaches(settings, epochs - 1)
            peer_runs.append(partial(libmf.train, **settings, epochs=epochs))
    peer = min(peer_runs, key=lambda run: best_time(run, 3))

    def ours_reaches(epochs: int) -> bool:
        return bool(places.ours("train", base, test=test, epochs=epochs)[1] <= GOAL_RMSE)

    epochs = next(filter(ours_reaches, range(1, 100)))
    ours_time, peer_time = in_turns(
        3,
        lambda: places.ours("train", base, epochs=epochs, repeats=5)[0],
        lambda: best_time(peer, 5),
    )
    yield Row(
        f"u1 from memory to RMSE {GOAL_RMSE}", ours_time * 1e3, peer_time * 1e3, "ms", "LIBMF", 2
    )


def file_to_model(places: Places) -> Iterator[Row]:
    """Rank 8 and 20 epochs, each by its own command line."""
    path, _ = inputs.ten_million(places.work)
    model, peaks = places.work / "model", {}

    def run(*command: object) -> float:
        seconds, mebibytes = time_and_memory(*command)
        peaks[command[0]] = mebibytes
        return seconds

    picorec, mf_train = places.target / "release/picorec", places.work / "mf-train"
    flags = ("--algo=sgd", "--rank=8", "--epochs=20", "--threads=1")
    ours, *peers = in_turns(
        3,
        partial(run, picorec, "train", path, "-o", model, *flags),
        *(
            partial(run, mf_train, "-k", 8, "-t", 20, "-s", 1, "-n", bins, "--quiet", path, model)
            for bins in (8, 20)
        ),
    )
    yield Row("10M-row file to model", ours, min(peers), "s", "mf-train", 2.5)
    limit = 150
    job = f"10M-row file to model, peak memory (at most {limit})"
    yield Row(job, peaks[picorec], peaks[mf_train], "MiB", "mf-train", peaks[mf_train] / limit)
