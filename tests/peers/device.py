"""Instruction counts and sizes on a chip. Start it with firmware/bench/run."""

import os
import re
import struct
import subprocess
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import rows
from harness import Places, sections
from rows import Row

FIRMWARE = Path(__file__).resolve().parents[2] / "firmware"
M4F, M0 = "thumbv7em-none-eabihf", "thumbv6m-none-eabi"
GCC_FLAGS = {
    M4F: "-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard",
    M0: "-mcpu=cortex-m0 -mfloat-abi=soft",
}
ODD_CATALOGUES = (12, 700, 7000)
KERNELS = (
    "mat_vec_mult_q15 mat_vec_mult_q7 dot_prod_q7 dot_prod_f32 scale_f32 add_f32 power_f32 "
    "cosine_distance_f32"
)


def run(*command: object, cwd: Path = FIRMWARE, **variables: object) -> str:
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    environment["CARGO_TARGET_DIR"] = str(FIRMWARE / "target")
    words = [str(word) for word in command]
    return subprocess.check_output(words, cwd=cwd, env=environment, text=True, timeout=900)


def export(places: Places, rank: int, *flags: str) -> Path:
    picorec, model = places.target / "release/picorec", places.work / f"rank-{rank}.model"
    image = places.work / f"rank-{rank}{''.join(flags)}.bin"
    # ALS would drop some of the factors, and the peers' figures are for all of them.
    ratings = places.data / "ml-100k/u.data"
    run(picorec, "train", ratings, "-o", model, "--algo=sgd", f"--rank={rank}")
    run(picorec, "export", model, "-o", image, "--int8", *flags)
    return image


def product(places: Places, name: str, people: int, items: int, rank: int) -> bytes:
    """The image for a product, from made-up events of people with tastes."""
    rng = np.random.default_rng(3)
    tastes, traits = rng.normal(size=(people, 12)), rng.normal(size=(items, 12))
    appeal = 0.6 * tastes @ traits.T - 0.8 * np.log(np.arange(items) + 5)
    chosen = np.argsort(-appeal - rng.gumbel(size=appeal.shape))[:, : min(items // 8, 60)]
    pairs = [*((user, item) for user, own in enumerate(chosen) for item in own)]
    pairs += [(item % people, item) for item in range(items)]
    log, model, image = (places.work / f"{name}.{kind}" for kind in ("csv", "model", "bin"))
    log.write_text("user,item\n" + "".join(f"{user},{name} {item}\n" for user, item in pairs))
    picorec = places.target / "release/picorec"
    run(picorec, "train", log, "-o", model, f"--rank={rank}")
    run(picorec, "export", model, "-o", image, "--int8")
    return image.read_bytes()


def without_pruning(image: bytes) -> bytes:
    """The same model, with bounds so loose that every item gets its whole dot product."""
    loose, where = bytearray(image), sections(image)
    units, blocks, entries = (
        np.frombuffer(memoryview(loose)[where[tag]], kind)
        for tag, kind in ((b"SUNI", "<f4"), (b"SBLK", "u1"), (b"SENT", "u1"))
    )
    units[1] *= 1000
    blocks[6::8], entries[::4] = 255, 255
    loose[-4:] = struct.pack("<I", zlib.crc32(loose[:-4]))
    return bytes(loose)


def load_inputs(places: Places) -> list[str]:
    """QEMU's flags that put them in memory, in the order of `Input` in the counting program."""
    inputs = []
    for rank in (16, 32):
        image = export(places, rank, "--all-users").read_bytes()
        inputs += [image, without_pruning(image)]
    ratings = np.loadtxt(places.data / "ml-100k/u.data", int)[:, :3] - (1, 1, 0)
    inputs.append(np.unique(ratings, axis=0).astype("<u2").tobytes())
    table = np.loadtxt(places.data / "tables/breast_cancer.csv", delimiter=",", skiprows=1)
    inputs.append(((table - table.mean(0)) / table.std(0, ddof=1)).astype("<f4").tobytes())
    inputs += [product(places, "drink", 500, 60, 8), product(places, "track", 3000, 5000, 16)]
    inputs += [product(places, f"odd-{items}", 500, items, 13) for items in ODD_CATALOGUES]
    flags = []
    for number, content in enumerate(inputs):
        assert len(content) + 4 <= 1 << 20, "an input runs into the next"
        path = places.work / f"input-{number}"
        path.write_bytes(struct.pack("<I", len(content)) + content)
        flags += ["-device", f"loader,file={path},addr={0x21000000 + (number << 20)},force-raw=on"]
    return flags


def build_peer(places: Places, target: str) -> Path:
    source, folder = places.work / "cmsisdsp", places.work / target
    folder.mkdir(exist_ok=True)
    files = [next((source / "Source").rglob(f"arm_{name}.c")) for name in KERNELS.split()]
    flags = f"-mthumb {GCC_FLAGS[target]} -O3 -ffast-math -DARM_MATH_LOOPUNROLL".split()
    flags += [f"-I{path}" for path in (source / "Include", source / "PrivateInclude")]
    bench = FIRMWARE / "bench"
    run("arm-none-eabi-gcc", *flags, f"-I{bench}", "-c", bench / "peer.c", *files, cwd=folder)
    run("arm-none-eabi-ar", "rcs", "peer.a", *folder.glob("*.o"), cwd=folder)
    return folder / "peer.a"


def build(name: str, target: str, profile: str, **variables: object) -> Path:
    flags = ("--bin", name, "--target", target, "--profile", profile)
    run("cargo", "build", "--quiet", "--locked", "-p", "picorec-bench", *flags, **variables)
    return FIRMWARE / "target" / target / profile / name


def count(places: Places, target: str, profile: str, inputs: list[str]) -> dict[str, int]:
    """Code for the M0 runs on the same large machine; its instructions are the same there."""
    program = build("count", target, profile, PICOREC_PEER=build_peer(places, target))
    qemu = "qemu-system-arm -M mps2-an386 -icount shift=8 -display none -monitor none -serial none"
    lines = run(*qemu.split(), "-semihosting", *inputs, "-kernel", program).splitlines()
    return {name: int(number) for name, number in map(str.split, lines)}


def flash_and_ram(program: Path) -> tuple[int, int]:
    text, data, zeroed = map(int, run("arm-none-eabi-size", program).split()[6:9])
    return text + data, data + zeroed


def code_size(name: str, target: str) -> int:
    whole, empty = (
        flash_and_ram(build(f"size-{n}", target, "release"))[0] for n in (name, "nothing")
    )
    return whole - empty


def runtime_size(name: str) -> int:
    """The compiler's own routines in a program for the M0, such as floats and division."""
    symbols = run("arm-none-eabi-nm", "-CS", "-td", build(f"size-{name}", M0, "release"))
    routines = re.findall(
        r"^(\d+) (\d+) \w (?:compiler_builtins|__aeabi|__\w+\d$)", symbols, re.MULTILINE
    )
    return sum(map(int, dict(routines).values()))


def instruction_rows(m4f: dict[str, int], m0: dict[str, int], eigen: int) -> Iterator[Row]:
    def row(
        job: str, ours: int, peer: int, target: float | None, against: str = "CMSIS-DSP"
    ) -> Row:
        return Row(job, ours, peer, "instructions", against, target)

    for chip, counts in (("M4F", m4f), ("M0", m0)):
        for rank in (16, 32):
            best = min(
                counts[f"{kernel}-{rank}"] for kernel in ("matrix-q15", "matrix-q7", "dots-q7")
            )
            job = f"Top-10 of 1,682, rank {rank}, {chip}"
            yield row(job, counts[f"top-{rank}"], best, 3)
            yield row(f"{job}, nothing pruned", counts[f"unpruned-{rank}"], best, 1)
        yield row(
            f"Similarity of two users, {chip}", counts["similarity"], counts["cosine-distance"], 4
        )
    for rank in (16, 32):
        job, ours = f"One SGD update, rank {rank}, M4F", m4f[f"update-{rank}"]
        yield row(job, ours, m4f[f"update-by-calls-{rank}"], 2.5)
        yield row(
            f"{job}, beside unrolled C", ours, m4f[f"update-unrolled-{rank}"], None, "plain C"
        )
    yield row("Top 3 of a 30 x 30 covariance, M4F", m4f["pca"], eigen, 2, "nalgebra")
    yield row("Fold-in of 50 ratings, rank 16, M4F", m4f["fold-in"], 60_000, 1, "budget")
    for job, name, counts, budget in (
        ("Coffee machine, M0: an event and a top-3", "coffee", m0, 800_000),
        ("Music player, M4F: an event and a top-10", "music", m4f, 200_000),
    ):
        yield row(job, counts[name], budget, 1, "budget")
        yield row(f"{job}, at worst", counts[f"{name}-worst"], budget, None, "budget")
    for chip, counts in (("M4F", m4f), ("M0", m0)):
        for items in ODD_CATALOGUES:
            job = f"An event and a top-5 of {items:,}, rank 13, {chip}"
            yield row(job, counts[f"odd-{items}"], counts["coffee"], None, "coffee")


def size_rows(places: Places, m4f: dict[str, int], m0: dict[str, int]) -> Iterator[Row]:
    def row(job: str, ours: int, kibibytes: int) -> Row:
        return Row(job, ours, kibibytes << 10, "bytes", "budget", 1)

    code, arithmetic = code_size("coffee", M0), runtime_size("coffee") - runtime_size("nothing")
    yield row("Coffee machine, M0: picorec's code", code - arithmetic, 16)
    job = "Coffee machine, M0: code with software arithmetic"
    yield Row(job, code, 16 << 10, "bytes", "budget", None)
    yield row("Coffee machine, M0: RAM with the stack", m0["coffee-ram"], 4)
    yield row("Music player, M4F: RAM with the stack", m4f["music-ram"], 8)
    yield row("Fold-in of 50 ratings, rank 16, M4F: stack", m4f["fold-in-stack"], 3)
    yield row("Top 3 of a covariance, M4F: stack", m4f["pca-stack"], 1)
    yield row("Top 3 of a covariance, M4F: code", code_size("pca", M4F), 6)
    image = export(places, 16, "--board=microbit", "--users=1")
    printed = run("cargo", "microbit", "--quiet", "--features=measure-stack", PICOREC_MODEL=image)
    (stack,) = re.findall(r"stack: (\d+) bytes", printed)
    _, statics = flash_and_ram(FIRMWARE / "target" / M0 / "release/picorec-firmware")
    job = "ML-100K at rank 16 on the micro:bit"
    yield row(f"{job}: code", code_size("serving", M0), 8)
    yield row(f"{job}: image", export(places, 16, "--board=microbit").stat().st_size, 40)
    yield row(f"{job}: RAM with the stack", statics + int(stack), 2)


def main() -> None:
    parser = rows.parser("firmware/bench/run")
    parser.add_argument("--check", action="store_true", help="fail if a row is short of its target")
    arguments = parser.parse_args()
    places = Places.around(arguments.target)
    inputs = load_inputs(places)
    m4f, m0 = (count(places, target, "release", inputs) for target in (M4F, M0))
    differing = [name for name in m4f if name.startswith("bits-") and m4f[name] != m0[name]]
    assert not differing, f"the two cores disagree on {differing}"
    eigen = min(m4f["symmetric-eigen"], count(places, M4F, "fast", inputs)["symmetric-eigen"])
    results = [*instruction_rows(m4f, m0, eigen), *size_rows(places, m4f, m0)]
    rows.show(results, arguments.json)
    sys.exit(arguments.check and any(row.is_short for row in results))


if __name__ == "__main__":
    main()
