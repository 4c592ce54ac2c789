"""Every command and interface on inputs of awkward shapes. Start it with tests/peers/shapes."""

import subprocess
import sys
from contextlib import chdir
from itertools import islice
from pathlib import Path

import numpy as np
from device import ODD_CATALOGUES, product
from harness import Places, best_time, time_and_memory

# Users, items and ratings.
SHAPES = {
    "tiny": (12, 15, 100),
    "usual": (3_000, 2_000, 100_000),
    "ten times": (30_000, 20_000, 1_000_000),
    "string ids": (30_000, 20_000, 1_000_000),
    "one heavy user": (3_000, 100_000, 100_000),
    "a million users": (1_000_000, 5_000, 2_000_000),
}
TABLES = {"tiny": (100, 5), "usual": (10_000, 50), "tall": (1_000_000, 20), "wide": (200, 50_000)}
PAIRS = 5_000
ALGOS = ("als", "implicit", "sgd", "svd", "item-knn", "user-knn", "cosine", "baseline")
COMMANDS = (
    *(f"train DATA -o {algo} --algo {algo}" for algo in ALGOS),
    "train DATA -o odd --algo sgd --rank 37",
    "train DATA -o odd --rank 37",
    *(f"predict {algo} DATA --format csv" for algo in ("als", "item-knn")),
    *(f"predict {algo} PAIRS --format csv" for algo in ("user-knn", "cosine")),
    *(f"recommend {algo} --all --format csv" for algo in ("als", "implicit", "item-knn")),
    "recommend als --all --format csv --diversity 0.3",
    "recommend als --all --format csv --explore 0.1",
    "recommend als --history DATA --format csv",
    *(f"recommend {algo} --user USER" for algo in ("als", "user-knn")),
    "similar als --item ITEM",
    "explain als --user USER --item ITEM",
    "survey als --list",
    "inspect als",
    "export als -o image --int8 --board host",
    "export als -o image --index --board host",
    "eval DATA --folds 2",
    "pca DATA --of users",
    "pca DATA --of items",
    "replay DATA",
    "replay DATA --model implicit",
    "report DATA",
)


def ratings(path: Path, shape: str) -> tuple[str, str]:
    """Writes a shape's file, unless it is there. Returns its first user and item."""
    if not path.exists():
        (users, items, count), rng = SHAPES[shape], np.random.default_rng(6)
        user = (users * rng.random(count) ** 1.5).astype(int)
        item = (items * rng.random(count) ** 3).astype(int)
        if shape == "a million users":
            user = np.arange(count) % users
        if shape == "one heavy user":
            user, item = np.append(np.zeros(items, int), user), np.append(np.arange(items), item)
        p, q = (rng.normal(0, 0.5, (ids, 5)) for ids in (users, items))
        taste = np.einsum("ij,ij->i", p[user], q[item]) + p[user, 0] + q[item, 0]
        stars = np.rint(3.5 + taste + rng.normal(0, 0.7, len(user))).clip(1, 5).astype(int)
        line = "{},{},{}\n"
        if shape == "string ids":
            line = "Member-{:024X}@example.org,SKU/{:012x}/Blue,{}\n"
            user, item = user * 2_654_435_761, item * 40_503
        with path.open("w") as out:
            out.write("user,item,rating\n")
            out.writelines(map(line.format, user.tolist(), item.tolist(), stars.tolist()))
    with path.open() as lines:
        _, first = next(lines), next(lines).split(",")
    return first[0], first[1]


def table(path: Path, rows: int, columns: int) -> None:
    if not path.exists():
        rng = np.random.default_rng(7)
        sources = rng.normal(size=(rows, 12)) * 0.8 ** np.arange(12)
        values = sources @ rng.normal(size=(12, columns)) + rng.normal(0, 0.3, (rows, columns))
        np.savetxt(path, values, "%.4f", ",")


def timed(places: Places, words: list[object]) -> str:
    """Milliseconds for a quick command, at best. For another, seconds and peak MiB."""
    command = [places.target / "release/picorec", *words]
    seconds, mebibytes = time_and_memory(*command)
    if seconds >= 0.1:
        return f"{seconds:.1f} s, {mebibytes:.0f}"
    best = best_time(lambda: subprocess.run(command, capture_output=True, check=True), 5)
    return f"{best * 1000:.0f} ms"


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def commands(places: Places) -> None:
    show("Command", *SHAPES)
    for line in COMMANDS:
        cells = []
        for shape in SHAPES:
            folder = places.work / "shapes" / shape
            folder.mkdir(parents=True, exist_ok=True)
            user, item = ratings(folder / "ratings.csv", shape)
            names = {"DATA": "ratings.csv", "PAIRS": "pairs.csv", "USER": user, "ITEM": item}
            with chdir(folder):
                with open("ratings.csv") as rows:
                    Path("pairs.csv").write_text("".join(islice(rows, PAIRS + 1)))
                cells.append(timed(places, [names.get(word, word) for word in line.split()]))
        show(f"`{line}`", *cells)


def tables(places: Places) -> None:
    show("Command", *(f"{rows:,} x {columns:,}" for rows, columns in TABLES.values()))
    paths = [places.work / "shapes" / f"{name}.csv" for name in TABLES]
    for path, size in zip(paths, TABLES.values(), strict=True):
        table(path, *size)
    for flags in ("", "--standardize --components 12", "--scores scores", "--report page"):
        with chdir(places.work):
            cells = [timed(places, ["pca", path, *flags.split()]) for path in paths]
        show(f"`pca TABLE {flags}`", *cells)


def interfaces(places: Places) -> None:
    """Both interfaces take 20,000 steps, and must end on the same number."""
    show("Microseconds a step", "Rust", "C")
    jobs = [(f"A sample of {size} channels", "stream", size) for size in (3, 37, 370)]
    for items in ODD_CATALOGUES:
        product(places, f"odd-{items}", 500, items, 13)
        image = places.work / f"odd-{items}.bin"
        jobs.append((f"An event and a top-5 of {items:,} items", "profiles", image))
    for name, job, subject in jobs:
        flags = {"columns": subject} if job == "stream" else {}
        in_rust, result = places.ours(job, Path(str(subject)), repeats=3, **flags)
        command = [places.work / "from-c", job, str(subject)]
        in_c, same = min(
            tuple(map(float, subprocess.check_output(command).split())) for _ in range(3)
        )
        np.testing.assert_equal(np.float32(result), np.float32(same))
        show(name, *(f"{seconds / 20_000 * 1e6:.2f}" for seconds in (in_rust, in_c)))


if __name__ == "__main__":
    for part in (interfaces, commands, tables):
        part(Places.around(Path(sys.argv[1])))
        print()
