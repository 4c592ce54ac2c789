"""Exact top-10 beside faiss."""

import subprocess
from collections.abc import Iterator
from functools import partial

import faiss
import numpy as np
from harness import Places, best_time, in_turns, sections
from rows import Row


def top_ten(places: Places) -> Iterator[Row]:
    """Every user of an SGD model. Neither side leaves rated items out, as faiss cannot."""
    faiss.omp_set_num_threads(1)
    for ratings in ("ml-100k/u.data", "lastfm/user_artists.dat"):
        model = places.work / "model"
        train = [places.target / "release/picorec", "train", places.data / ratings, "-o", model]
        subprocess.run([*train, "--algo=sgd"], capture_output=True, check=True)
        image = model.read_bytes()
        stored = {tag: image[where] for tag, where in sections(image).items()}
        biases, items, users = (
            np.frombuffer(stored[tag], "<f4") for tag in (b"IBIA", b"IFAC", b"UFAC")
        )
        items = items.reshape(len(biases), -1)
        users = users.reshape(-1, items.shape[1])
        table = np.column_stack([items, biases])
        queries = np.column_stack([users, np.ones(len(users), "f4")])
        index = faiss.IndexFlatIP(table.shape[1])
        index.add(table)

        ours = partial(places.ours, "lists", model, repeats=10)
        scores, _ = index.search(queries, 10)
        our_scores = np.einsum("uk,unk->un", queries, table[np.array(ours()[1])])
        np.testing.assert_allclose(our_scores, scores, atol=1e-5 * scores.max())
        peer = partial(best_time, partial(index.search, queries, 10), 3)
        ours_time, peer_time = in_turns(3, lambda ours=ours: ours()[0], peer)
        each = 1e6 / len(users)
        job = f"Exact top-10 of {len(items):,} items, rank 32"
        yield Row(job, ours_time * each, peer_time * each, "µs a user", "faiss flat", 3)
