"""Exact top-10 beside faiss, and lists through the command line."""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import faiss
import inputs
import numpy as np
from harness import Places, best_time, in_turns, sections, time_and_memory
from rows import Row


def tables(model: Path) -> tuple[np.ndarray, np.ndarray]:
    """A model's items and people, such that a dot product ranks as its score does."""
    image = model.read_bytes()
    stored = {tag: image[where] for tag, where in sections(image).items()}
    biases, items, users = (np.frombuffer(stored[t], "<f4") for t in (b"IBIA", b"IFAC", b"UFAC"))
    items = items.reshape(len(biases), -1)
    users = users.reshape(-1, items.shape[1])
    if not biases.any():
        return items, users
    return np.column_stack([items, biases]), np.column_stack([users, np.ones(len(users), "f4")])


def everyone(places: Places) -> Iterator[Row]:
    path, _ = inputs.ten_million(places.work)
    picorec, model = places.target / "release/picorec", places.work / "model"
    subprocess.run([picorec, "train", path, "-o", model], capture_output=True, check=True)
    for form in ("csv", "table"):
        command = (picorec, "recommend", model, "--all", "--threads=2", f"--format={form}")
        seconds = min(time_and_memory(*command)[0] for _ in range(3))
        yield Row(f"recommend --all, 70,000 x 10,000, {form}", seconds, 2, "s", "budget", 1)


def replay(places: Places) -> Iterator[Row]:
    """Two million events of 5,000 people and 60 items, from a file, four in five of them repeats."""
    rng, count = np.random.default_rng(5), 2_000_000
    users = (5000 * rng.random(count) ** 3).astype(int)
    usual = (users * 7 + 60 * rng.random(count) ** 4).astype(int)
    items = np.where(rng.random(count) < 0.8, usual, rng.integers(60, size=count)) % 60
    events = np.column_stack([users, items, 1_700_000_000 + 15 * np.arange(count)])
    log = places.work / "events.csv"
    np.savetxt(log, events, "%d", ",", header="user,item,time", comments="")
    command = (places.target / "release/picorec", "replay", log)
    seconds = min(time_and_memory(*command)[0] for _ in range(3))
    yield Row("replay, 60 items", count / seconds / 1e6, 1, "M events/s", "budget", 1)


def top_ten(places: Places) -> Iterator[Row]:
    """Every user of an SGD model. Neither side leaves rated items out, as faiss cannot."""
    faiss.omp_set_num_threads(1)
    for ratings in ("ml-100k/u.data", "lastfm/user_artists.dat"):
        model = places.work / "model"
        train = [places.target / "release/picorec", "train", places.data / ratings, "-o", model]
        subprocess.run([*train, "--algo=sgd"], capture_output=True, check=True)
        table, queries = tables(model)
        index = faiss.IndexFlatIP(table.shape[1])
        index.add(table)

        ours = partial(places.ours, "lists", model, repeats=10)
        scores, _ = index.search(queries, 10)
        our_scores = np.einsum("uk,unk->un", queries, table[np.array(ours()[1])])
        np.testing.assert_allclose(our_scores, scores, atol=1e-5 * scores.max())
        peer = partial(best_time, partial(index.search, queries, 10), 3)
        ours_time, peer_time = in_turns(3, lambda ours=ours: ours()[0], peer)
        each = 1e6 / len(queries)
        job = f"Exact top-10 of {len(table):,} items, rank 32"
        yield Row(job, ours_time * each, peer_time * each, "µs a user", "faiss flat", 3)
