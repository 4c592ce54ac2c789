"""The exact scan, the graph and a k-d tree beside faiss HNSW, in large catalogues."""

import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import faiss
import numpy as np
from harness import Places, best_time, in_turns
from lists import tables
from rows import Row

RECALL = 0.978
PEOPLE = 1000


def run(places: Places, *words: object) -> None:
    command = [places.target / "release/picorec", *map(str, words)]
    subprocess.run(command, capture_output=True, check=True)


def generated(places: Places, items: int, norms: str) -> Path:
    """Rank 32 with falling variances. Norms are all 1, or log-normal with a deviation of 0.5."""
    rng = np.random.default_rng(4)
    users, table = (rng.normal(size=(n, 32)) * 0.93 ** np.arange(32) for n in (PEOPLE, items))
    table /= np.linalg.norm(table, axis=1, keepdims=True)
    table *= rng.lognormal(0, 0.5 if norms == "skewed" else 0, (items, 1))
    return imported(places, table, users)


def imported(places: Places, items: np.ndarray, users: np.ndarray) -> Path:
    """A model that leaves nothing out of a list, as faiss cannot."""
    paths = [places.work / name for name in ("users.npy", "items.npy", "model")]
    np.save(paths[0], users.astype("f4"))
    np.save(paths[1], items.astype("f4"))
    run(places, "import", "--user-factors", paths[0], "--item-factors", paths[1], "-o", paths[2])
    return paths[2]


def last_fm(places: Places) -> Path:
    run(places, "train", places.data / "lastfm/user_artists.dat", "-o", places.work / "model")
    return imported(places, *tables(places.work / "model"))


def least(is_enough: Callable[[int], bool]) -> int:
    """A setting within a twelfth of the lowest that is enough."""
    setting = 10
    while not is_enough(setting):
        setting *= 2
    setting //= 2
    while not is_enough(setting):
        setting += 1 + setting // 12
    return setting


def compare(places: Places, name: str, model: Path) -> Iterator[Row]:
    table, queries = tables(model)
    exact = faiss.IndexFlatIP(table.shape[1])
    exact.add(table)
    tenth = exact.search(queries, 10)[0][:, -1:]

    def recall(lists: object) -> float:
        scores = np.einsum("uk,unk->un", queries, table[np.array(lists)])
        return float(np.mean(scores >= tenth - 1e-5 * np.abs(tenth)))

    faiss.omp_set_num_threads(2)
    graph = faiss.IndexHNSWFlat(table.shape[1], 32, faiss.METRIC_INNER_PRODUCT)
    graph.hnsw.efConstruction = 80
    graph.add(table)
    faiss.omp_set_num_threads(1)

    def with_faiss(effort: int) -> np.ndarray:
        graph.hnsw.efSearch = effort
        return graph.search(queries, 10)[1]

    effort = least(lambda effort: recall(with_faiss(effort)) >= RECALL)
    image = places.work / "image"
    theirs = recall(with_faiss(effort))
    flags = ("--index", f"--recall={theirs + 0.002}", "--board=host", "--all-users")
    run(places, "export", model, "-o", image, *flags)
    tree = partial(places.ours, "kd-tree", model)
    leaves = least(lambda leaves: recall(tree(leaves=leaves)[1]) >= RECALL)
    ours = {
        "exact scan": partial(places.ours, "lists", image, repeats=1 + 200_000 // len(table)),
        "graph": partial(places.ours, "graph", image, repeats=3),
        "k-d tree": partial(tree, leaves=leaves),
    }
    timers = [lambda job=job: job()[0] for job in ours.values()]
    *times, peer = in_turns(2, *timers, partial(best_time, partial(with_faiss, effort), 3))
    against, each = f"faiss, {theirs:.3f}", 1e6 / len(queries)
    recalls = [recall(job()[1]) for job in ours.values()]
    fastest = min(time for time, own in zip(times[:2], recalls, strict=False) if own >= RECALL)
    for search, time, own in zip(ours, times, recalls, strict=True):
        job, target = f"{name}, {search}, recall {own:.3f}", 2 if time == fastest else None
        yield Row(job, time * each, peer * each, "µs a user", against, target)


def searches(places: Places, sizes: tuple[int, ...]) -> Iterator[Row]:
    if 17_632 in sizes:
        yield from compare(places, "Last.fm", last_fm(places))
    for items in sizes:
        for norms in ("skewed", "even"):
            yield from compare(places, f"{items:,} {norms}", generated(places, items, norms))
