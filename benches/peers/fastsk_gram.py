# mypy: disable-error-code="import-untyped,import-not-found"
"""The FastSK peer: its exact kernel for words of 8 letters with 4 gaps, on one thread.

Usage: fastsk_gram.py FASTA NPY. Standard error ends with the seconds of the kernel.
"""

import sys
import time
from pathlib import Path

import numpy as np
from fastsk import FastSK

import fasta


def main(source: Path, target: Path) -> None:
    sequences = [record.sequence.upper() for record in fasta.read(source)]
    letters = sorted(set("".join(sequences)))
    codes = {letter: code for code, letter in enumerate(letters, start=1)}
    encoded = [[codes[letter] for letter in sequence] for sequence in sequences]
    kernel = FastSK(g=8, m=4, t=1, approx=False)
    start = time.perf_counter()
    kernel.compute_train(encoded)
    seconds = time.perf_counter() - start
    np.save(target, np.array(kernel.get_train_kernel()))
    print(f"\n{seconds}", file=sys.stderr)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
