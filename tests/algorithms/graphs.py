"""Graphs whose eigenvalues repeat."""

import numpy as np


def cycle(n):
    return np.roll(np.eye(n), 1, 0) + np.roll(np.eye(n), -1, 0)


def ring_of_cliques(count, size, bridge):
    return np.kron(np.eye(count), 1 - np.eye(size)) + bridge * np.kron(
        cycle(count), np.eye(size)
    )
