"""The benchmarks' inputs: public data, and seeded generated data."""

from pathlib import Path

import numpy as np
from libmf import NODE


def as_nodes(users: np.ndarray, items: np.ndarray, values: np.ndarray) -> np.ndarray:
    nodes = np.empty(len(users), NODE)
    nodes["user"], nodes["item"], nodes["value"] = users, items, values
    return nodes


def movielens(path: Path) -> np.ndarray:
    users, items, values, _ = np.loadtxt(path, dtype=np.int64).T
    return as_nodes(users - 1, items - 1, values)


def ten_million(folder: Path) -> tuple[Path, np.ndarray]:
    """Distinct pairs of 70,000 users and 10,000 items, by a power law, in random order."""
    text, array = folder / "10m.txt", folder / "10m.npy"
    if array.exists():
        return text, np.load(array)
    rng = np.random.default_rng(1)
    count, users, items = 10_000_000, 70_000, 10_000

    def draw(ids: int, power: float) -> np.ndarray:
        weights = rng.permutation(np.arange(10, ids + 10) ** -power)
        return rng.choice(ids, count * 3 // 2, p=weights / weights.sum())

    pairs = rng.permutation(np.unique(draw(users, 0.5) * items + draw(items, 0.9)))[:count]
    user, item = np.divmod(pairs, items)
    p, q = (rng.normal(0, 0.45, (ids, 8)).astype("f4") for ids in (users, items))
    taste = np.einsum("ij,ij->i", p[user], q[item]) + p[user, 0] + q[item, 0]
    stars = np.rint(3.5 + taste + rng.normal(0, 0.7, count)).clip(1, 5).astype(int)
    with text.open("w") as out:
        rows = zip(user.tolist(), item.tolist(), stars.tolist(), strict=True)
        out.writelines(f"{u} {i} {r}\n" for u, i, r in rows)
    nodes = as_nodes(user, item, stars)
    np.save(array, nodes)
    return text, nodes


def tall_table() -> np.ndarray:
    """100,000 samples of 64 correlated channels, whose variances fall slowly."""
    rng = np.random.default_rng(2)
    rotation, _ = np.linalg.qr(rng.normal(size=(64, 64)))
    sources = rng.normal(size=(100_000, 64)) * 0.95 ** np.arange(64)
    return (sources @ rotation + rng.normal(size=64)).astype("f4")
