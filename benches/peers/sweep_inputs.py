"""Generated inputs of every kind, at any scale. No default was chosen on them."""

import random
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate, islice
from pathlib import Path

import families

Lines = Callable[[int], Iterable[str]]
BASES, AT_RICH = "ACGT", (3, 2, 2, 3)


def _bases(dice: random.Random, length: int) -> str:
    return "".join(dice.choices(BASES, AT_RICH, k=length))


def dna(count: int, length: int, classes: int = 2) -> Iterator[str]:
    """Each class has a site of its own, imperfect, once in every 200 bases."""
    dice = random.Random(0)
    sites = [_bases(dice, 10) for _ in range(classes)]
    for number in range(count):
        label, letters = number % classes, list(_bases(dice, length))
        for _ in range(max(1, length // 200)):
            start = dice.randrange(length - 9)
            for at, base in enumerate(sites[label], start):
                letters[at] = base if dice.random() < 0.8 else letters[at]
        yield f">s{number} {label}\n{''.join(letters)}"


def proteins(count: int) -> Iterator[str]:
    for record in islice(families.simulate(3), count):
        yield f">{record.header}\n{record.sequence[:120]}"


def table(count: int, width: int, classes: int = 2, noise: float = 1) -> Iterator[str]:
    """Overlapping normal clouds. A row's class is also a number to regress on."""
    dice = random.Random(0)
    spread = 2 / width**0.5 if classes == 2 else 1
    centres = [[dice.gauss(0, spread) for _ in range(width)] for _ in range(classes)]
    yield ",".join([*(f"x{column}" for column in range(width)), "label"])
    for number in range(count):
        row = (f"{dice.gauss(mean, noise):.3f}" for mean in centres[number % classes])
        yield ",".join([*row, str(number % classes)])


def counts(count: int) -> Iterator[str]:
    """A table with no negative value."""
    return (row.replace("-", "") for row in table(count, 20))


def documents(count: int, classes: int = 2, words: int = 30) -> Iterator[str]:
    """Words by Zipf's law. One in five has its rank shifted by the class."""
    dice = random.Random(0)
    letters = "etaoinshrdlucmfwyp"
    known = [
        "".join(dice.choices(letters, k=dice.randint(2, 9))) for _ in range(20_000)
    ]
    totals = list(accumulate(1 / rank for rank in range(1, 10_001)))
    for number in range(count):
        label = number % classes
        ranks = dice.choices(range(len(totals)), cum_weights=totals, k=words)
        own = (known[rank + 7 * label * (dice.random() < 0.2)] for rank in ranks)
        yield f"__label__{label} {' '.join(own)}"


def edges(nodes: int) -> Iterator[str]:
    """Most edges join nodes of one parity."""
    dice = random.Random(0)
    for node in range(nodes):
        for _ in range(4):
            step = 2 * dice.randrange(1, nodes // 2) - (dice.random() < 0.2)
            yield f"n{node}\tn{(node + step) % nodes}"


def node_labels(nodes: int) -> Iterator[str]:
    yield "node\tlabel"
    yield from (f"n{node}\t{node % 2}" for node in range(nodes // 2))


def genome(length: int) -> Iterator[str]:
    yield ">chr1"
    dice = random.Random(0)
    yield from (_bases(dice, 100) for _ in range(length // 100))


def peaks(length: int) -> Iterator[str]:
    starts = range(1000, length - 1000, 2000)
    return (f"chr1\t{start}\t{start + 200}" for start in starts)


def variants(length: int) -> Iterator[str]:
    yield "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO"
    for line, bases in islice(enumerate(genome(length)), 5, length // 100 - 5):
        other = BASES[BASES.index(bases[0]) - 1]
        yield f"chr1\t{100 * line - 99}\t.\t{bases[0]}\t{other}\t.\t.\t."


def _times(make: Callable[..., Iterable[str]], size: int, *rest: int) -> Lines:
    return lambda scale: make(size * scale, *rest)


# The lines of each file, by the scale.
INPUTS: dict[str, Lines] = {
    "dna.fa": _times(dna, 1000, 200),
    "few.fa": _times(dna, 100, 200),
    "short.fa": _times(dna, 10_000, 20),
    "long.fa": _times(dna, 20, 10_000),
    "longer.fa": _times(partial(dna, 20), 10_000),
    "ten.fa": _times(dna, 1000, 200, 10),
    "hundred.fa": _times(dna, 1000, 200, 100),
    "protein.fa": _times(proteins, 300),
    "table.csv": _times(table, 1000, 20),
    "counts.csv": _times(counts, 1000),
    "wide.csv": _times(partial(table, 100), 200),
    "hundred.csv": _times(table, 1000, 20, 100),
    "text.txt": _times(documents, 2000),
    "long.txt": _times(documents, 20, 2, 3000),
    "hundred.txt": _times(documents, 2000, 100),
    "edges.tsv": _times(edges, 1000),
    "nodes.tsv": _times(node_labels, 1000),
    "genome.fa": _times(genome, 1_000_000),
    "peaks.bed": _times(peaks, 1_000_000),
    "variants.vcf": _times(variants, 1_000_000),
}


def write(path: Path, lines: Iterable[str]) -> Path:
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in lines)
    return path
