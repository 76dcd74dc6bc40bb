"""Writes a set of vectors in the form that every program in the benchmark reads.

Usage: vector_sets.py NAME SOURCE FOLDER LIMIT

FOLDER gets train.f32 and test.f32, rows of little-endian floats, and train.u8 and
test.u8, their classes from 0. SOURCE is the folder that holds the set as distributed.
"""

import gzip
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Set = tuple[NDArray[np.float32], NDArray[np.int64]]

LIBSVM = {
    "a9a": ("a9a.gz", "a9a.t.gz", 123),
    "letter": ("letter.scale.gz", "letter.scale.t.gz", 16),
    # It has no test file, so its own rows are predicted.
    "w8a": ("w8a.gz", "w8a.gz", 300),
}


def libsvm(path: Path, width: int) -> Set:
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    x, y = np.zeros((len(lines), width), np.float32), np.zeros(len(lines), np.int64)
    for i, line in enumerate(lines):
        label, *pairs = line.split()
        y[i] = int(label)
        for pair in pairs:
            index, value = pair.split(":")
            x[i, int(index) - 1] = float(value)
    return x, y


def images(folder: Path, part: str) -> Set:
    def read(name: str, header: int) -> NDArray[np.uint8]:
        content = gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(content, np.uint8, offset=header)

    y = read("labels-idx1", 8).astype(np.int64)
    return (read("images-idx3", 16).reshape(len(y), -1) / 255).astype(np.float32), y


def clouds(count: int, seed: int, spread: float) -> Set:
    """Twenty normal clouds in 50 dimensions, ten for each class, which overlap."""
    centres = spread * np.random.default_rng(0).standard_normal((20, 50))
    random = np.random.default_rng(seed)
    cloud = random.integers(20, size=count)
    x = random.standard_normal((count, 50), np.float32)
    x += centres.astype(np.float32)[cloud]
    return x, cloud % 2


def read(name: str, source: Path) -> tuple[Set, Set]:
    if name in LIBSVM:
        train, test, width = LIBSVM[name]
        return libsvm(source / train, width), libsvm(source / test, width)
    if name == "generated":
        return clouds(40_000, 1, 0.45), clouds(10_000, 2, 0.45)
    if name == "large":
        return clouds(500_000, 1, 0.8), clouds(1000, 2, 0.8)
    (x, y), tests = images(source, "train"), images(source, "t10k")
    count = {"fashion10k": 10_000, "fashion": len(y)}[name]
    return (x[:count], y[:count]), tests


def write(name: str, source: Path, folder: Path, limit: int) -> None:
    sets = read(name, source)
    classes = np.unique(sets[0][1])
    for part, (x, y) in zip(("train", "test"), sets, strict=True):
        step = max(1, len(y) // limit)
        x[::step].astype("<f4").tofile(folder / f"{part}.f32")
        np.searchsorted(classes, y[::step]).astype("u1").tofile(folder / f"{part}.u8")
        if (name, part) == ("large", "train"):
            np.save(folder / "train.npy", x[::step])
            np.save(folder / "labels.npy", y[::step])


if __name__ == "__main__":
    write(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), int(sys.argv[4]))
