"""Prints the largest difference between two .npy matrices.

A script of its own, so that NumPy's memory is not counted into later measurements.
"""

import sys

import numpy as np

if __name__ == "__main__":
    first, second = np.load(sys.argv[1]), np.load(sys.argv[2])
    if first.shape != second.shape:
        sys.exit(f"the shapes differ: {first.shape} and {second.shape}")
    print(np.abs(first - second).max())
