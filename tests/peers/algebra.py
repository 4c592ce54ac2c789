"""Neighbours beside NumPy, and PCA beside scikit-learn. Both sides must give the same answer."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import inputs
import numpy as np
from harness import Places, best_time, in_turns
from rows import Row
from scipy import sparse
from sklearn.decomposition import PCA


def cosines(places: Places) -> Iterator[Row]:
    base_path, test_path = (places.data / f"ml-100k/u1.{part}" for part in ("base", "test"))
    base, test = inputs.movielens(base_path), inputs.movielens(test_path)
    ratings = np.zeros((943, 1682), "f4")
    ratings[base["user"], base["item"]] = base["value"]
    rated = (ratings > 0).astype("f4")

    def with_numpy() -> float:
        squares = (ratings * ratings) @ rated.T
        similarity = (ratings @ ratings.T) / np.maximum(np.sqrt(squares * squares.T), 1e-9)
        asked, row = np.unique(test["user"], return_inverse=True)
        cell = (row, test["item"])
        votes, weight = (similarity[asked] @ ratings)[cell], (similarity[asked] @ rated)[cell]
        predictions = np.where(weight > 0, votes / np.maximum(weight, 1e-9), base["value"].mean())
        return float(np.sqrt(np.mean((predictions - test["value"]) ** 2)))

    ours = partial(places.ours, "cosines", base_path, test=test_path, repeats=5)
    np.testing.assert_allclose(ours()[1], with_numpy(), atol=0.002)
    ours_time, peer_time = in_turns(3, lambda: ours()[0], partial(best_time, with_numpy, 5))
    job = "All user cosines, then predict u1.test"
    yield Row(job, ours_time * 1e3, peer_time * 1e3, "ms", "NumPy", 2)


def pca_row(name: str, table: Any, ours: Callable[[], tuple[float, Any]]) -> Row:
    solvers = ["arpack", "covariance_eigh"] + ([] if sparse.issparse(table) else ["randomized"])
    fits = [partial(PCA(5, svd_solver=solver, random_state=0).fit, table) for solver in solvers]
    fastest = min(fits, key=lambda fit: best_time(fit, 2))
    np.testing.assert_allclose(ours()[1], fastest().explained_variance_, rtol=1e-4)
    ours_time, peer_time = in_turns(5, lambda: ours()[0], partial(best_time, fastest, 20))
    return Row(f"PCA top 5, {name}", ours_time * 1e3, peer_time * 1e3, "ms", "scikit-learn", 2)


def components(places: Places) -> Iterator[Row]:
    digits = np.loadtxt(places.data / "tables/digits.csv", "f4", delimiter=",", skiprows=1)
    for name, table in (("digits", digits), ("100,000 x 64", inputs.tall_table())):
        path = places.work / "table.f32"
        table.tofile(path)
        ours = partial(places.ours, "pca-table", path, columns=table.shape[1], repeats=20)
        yield pca_row(name, table, ours)

    path = places.data / "ml-100k/u.data"
    nodes = inputs.movielens(path)
    matrix = sparse.csr_matrix((nodes["value"], (nodes["user"], nodes["item"])))
    yield pca_row("sparse ML-100K", matrix, partial(places.ours, "pca-ratings", path, repeats=20))
