"""ALS beside myFM and the implicit package, and item neighbours beside Surprise."""

from collections.abc import Iterator
from functools import partial

import inputs
import numpy as np
import surprise
from harness import Places, best_time, in_turns, time_and_memory
from implicit.cpu.als import AlternatingLeastSquares
from myfm import MyFMRegressor, RelationBlock
from rows import Row
from scipy import sparse


def first_fold(places: Places, algo: str) -> tuple[np.ndarray, np.ndarray, partial]:
    """The ratings of u1, and our timer for training on them and predicting its test."""
    base, test = (places.data / f"ml-100k/u1.{part}" for part in ("base", "test"))
    ours = partial(places.ours, "train", base, algo=algo, test=test, repeats=5)
    return inputs.movielens(base), inputs.movielens(test), ours


def beside_myfm(places: Places) -> Iterator[Row]:
    """Rank 10 and 200 samples, with who rated what as features of both sides."""
    base, test, ours = first_fold(places, "als")
    rated = sparse.csr_matrix((np.ones(len(base)), (base["user"], base["item"])), (943, 1682))

    def features(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
        scaled = sparse.diags(np.maximum(matrix.getnnz(axis=1), 1) ** -0.5) @ matrix
        return sparse.hstack([sparse.identity(matrix.shape[0]), scaled], format="csr")

    sides = {"user": features(rated), "item": features(rated.T.tocsr())}
    errors = []

    def with_myfm() -> None:
        train, asked = (
            [RelationBlock(part[side].tolist(), table) for side, table in sides.items()]
            for part in (base, test)
        )
        model = MyFMRegressor(rank=10)
        shapes = [943, 1682, 1682, 943]
        model.fit(None, base["value"].astype("f8"), train, n_iter=200, group_shapes=shapes)
        gaps = model.predict(None, asked).clip(1, 5) - test["value"]
        errors.append(float(np.sqrt(np.mean(gaps**2))))

    ours_time, peer_time = in_turns(2, lambda: ours()[0], partial(best_time, with_myfm, 1))
    yield Row("als on u1, fit and predict", ours_time, peer_time, "s", "myFM", 20)
    yield Row("als on u1, error", ours()[1], min(errors), "RMSE", "myFM", 1)


def ten_million(places: Places) -> Iterator[Row]:
    path, _ = inputs.ten_million(places.work)
    train = (places.target / "release/picorec", "train", path, "-o", places.work / "model")
    seconds, mebibytes = time_and_memory(*train, "--threads=2")
    job = "10M-row file to the default model, 2 threads"
    yield Row(job, seconds, 60, "s", "budget", 1)
    yield Row(f"{job}, memory", mebibytes, 400, "MiB", "budget", 1)


def beside_implicit(places: Places) -> Iterator[Row]:
    """Rank 32, 15 sweeps and 3 steps of conjugate gradients on both sides."""
    for name, file, skip in (("Last.fm", "lastfm/train.csv", 1), ("u1", "ml-100k/u1.base", 0)):
        path = places.data / file
        table = np.loadtxt(path, delimiter="," if skip else None, skiprows=skip)
        users, items = (np.unique(ids, return_inverse=True)[1] for ids in table.T[:2])
        strengths = np.log1p(table[:, 2])
        weights = sparse.csr_matrix(
            (1 + 3 * strengths / strengths.mean(), (users, items)), dtype="f4"
        )

        def with_implicit(weights: sparse.csr_matrix = weights) -> None:
            model = AlternatingLeastSquares(32, 30, iterations=15, num_threads=1, random_state=0)
            model.fit(weights, show_progress=False)

        ours = partial(places.ours, "train", path, algo="implicit", alpha=3, reg=30, repeats=3)
        peer = partial(best_time, with_implicit, 3)
        ours_time, peer_time = in_turns(3, lambda ours=ours: ours()[0], peer)
        yield Row(
            f"One implicit fit, {name}", ours_time * 1e3, peer_time * 1e3, "ms", "implicit", 2
        )


def item_neighbours(places: Places) -> Iterator[Row]:
    _, test, ours = first_fold(places, "item-knn")
    reader = surprise.Reader("ml-100k")
    base = surprise.Dataset.load_from_file(places.data / "ml-100k/u1.base", reader)
    train = base.build_full_trainset()
    asked = [(str(user + 1), str(item + 1), value) for user, item, value in test.tolist()]

    def with_surprise() -> None:
        options = {"name": "pearson_baseline", "user_based": False}
        surprise.KNNBaseline(sim_options=options, verbose=False).fit(train).test(asked)

    ours_time, peer_time = in_turns(2, lambda: ours()[0], partial(best_time, with_surprise, 1))
    job = "item-knn on u1, fit and predict"
    yield Row(job, ours_time * 1e3, peer_time * 1e3, "ms", "Surprise", 10)
