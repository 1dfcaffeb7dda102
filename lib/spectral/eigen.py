"""The smallest eigenvalues of a Laplacian, with every copy of a repeated one.

Lanczos's method grows a subspace from one vector, and so can miss copies. This solver (block Davidson)
grows it from more vectors than there are eigenvalues to find. The eigenvalue 0 is never searched for: its
vectors are known from the islands.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse

from lib.checks import Floats, Indices, Numbers
from lib.fast.blocks import squared_norms
from lib.fast.threads import one_blas_thread
from lib.progress import counted
from lib.spectral.overlooked import overlooked
from lib.spectral.preconditioners import SHIFT, by_factors, plan, unchanged
from lib.spectral.products import blend, images, inner
from lib.spectral.rounded import ROUNDING, require_float64
from lib.spectral.weights import MOSTLY_EMPTY, Graph, dense, require_room

SOLVE_DIRECTLY = 256
SPARE_VECTORS = 1
# Eigenvalues are found to within a few roundings of the largest, which is at most 2.
RESOLUTION = 1e-13
# Entries of L this small cannot move an eigenvalue by that much, even all together.
NEGLIGIBLE = 1e-18
# Below this eigenvalue, a search for overlooked ones needs a preconditioner, and so costs more.
SMOOTH = 0.03


class TieWarning(UserWarning):
    """The graph is so symmetric that other splits are as good as the one returned."""


class Spectrum(NamedTuple):
    """Eigenvalues in ascending order, and a unit eigenvector for each as a column."""

    values: Floats
    vectors: Floats


class Accuracy(NamedTuple):
    """When a pair is good enough: its residual ‖Lv − λv‖ is this share of the eigenvalues' scale.

    A jagged error swells the residual, and hardly moves the vector. So it may also be enough that λ falls,
    in a step, by only a share of the gap before the last pair. That pair just shows the gap, and has a
    share of its own. A solver that `is_wary` also pays for the dearer search for overlooked pairs.
    """

    residual: float
    fall: float = 0.0
    last_fall: float = 0.0
    is_wary: bool = True

    def has_settled(self, values: Floats, falls: Floats, wanted: int) -> Numbers:
        """Which of a block's values, the first `wanted` of which matter, have stopped falling."""
        shares = np.where(np.arange(len(values)) < wanted - 1, self.fall, self.last_fall)
        return np.abs(falls) < shares * np.diff(values[:wanted], prepend=0)[-1]


PRECISE = Accuracy(1e-9)


@one_blas_thread()
def smallest_eigenpairs(
    L: Graph, null: Floats, count: int, accuracy: Accuracy, roots: Floats | None = None
) -> Spectrum:
    """The first `count` eigenpairs of an L with eigenvalues in [0, 2] and the columns `null` as null space.

    `roots` are the √dᵢ of a normalized Laplacian, which give a full matrix a faster start.
    """
    n, known = null.shape
    if count <= known:
        return Spectrum(np.zeros(count), null[:, :count])
    wanted = count - known
    if n <= max(SOLVE_DIRECTLY, 8 * count):
        require_room(n, "The graph", "Ask for fewer eigenvectors or clusters")
        values, vectors = _directly(L, null, wanted)
    elif found := _iterate(_thinned(L), null.T, wanted, accuracy, roots):
        values, vectors = found
    elif isinstance(L, np.ndarray):
        values, vectors = _directly(L, null, wanted)
    else:
        raise ValueError(
            "The eigenvectors did not converge: the graph has very many nearly equal "
            "eigenvalues. Give it more or heavier edges, such as more neighbours."
        )
    vectors = _with_fixed_rotation(values, vectors, _resolution(L))
    vectors = with_fixed_signs(vectors[:, :wanted])
    values = np.maximum(values[:wanted], 0)
    return Spectrum(np.concatenate([np.zeros(known), values]), np.hstack([null, vectors]))


def are_tied(lower: float, upper: Floats) -> Numbers:
    """Whether eigenvalues are equal, as far as the solver can tell."""
    return upper - lower <= 1e-7 * upper + RESOLUTION / 10


def with_fixed_signs(vectors: Floats) -> Floats:
    """Each column, negated if need be so that its first clearly non-zero entry is positive."""
    sizes = np.abs(vectors)
    first = (sizes > 1e-3 * sizes.max(axis=0)).argmax(axis=0)
    return vectors * np.sign(vectors[first, np.arange(len(first))])


def _with_fixed_rotation(values: Floats, vectors: Floats, resolution: float) -> Floats:
    """Any rotation of a repeated eigenvalue's vectors would do. Take one that rounding does not choose."""
    breaks = np.flatnonzero(np.diff(values) > resolution / 10) + 1
    for group in np.split(np.arange(len(values)), breaks):
        if len(group) > 1:
            probes = np.random.default_rng(0).normal(size=(len(group), len(vectors)))
            vectors[:, group] = (
                vectors[:, group] @ linalg.qr((probes @ vectors[:, group]).T)[0]
            )
    return vectors


def _spread(values: Floats) -> float:
    """How far apart the eigenvalues are. Those of a nearly complete graph all crowd around 1."""
    return max(values[-1] - values[0], min(values[-1], 1 - values[0]))


def _resolution(L: Graph) -> float:
    return RESOLUTION if L.dtype == np.float64 else ROUNDING


def _thinned(L: Graph) -> Graph:
    """L as a sparse matrix, if most of it is negligible."""
    if not isinstance(L, np.ndarray) or L.dtype != np.float64:
        return L
    if np.mean(L[:: len(L) // 64] < -NEGLIGIBLE) > MOSTLY_EMPTY:
        return L
    is_kept = L < -NEGLIGIBLE
    np.fill_diagonal(is_kept, True)
    kept = np.flatnonzero(is_kept)
    starts = kept.searchsorted(len(L) * np.arange(len(L) + 1))
    return sparse.csr_array((L[is_kept], kept % len(L), starts), L.shape)


def _directly(L: Graph, null: Floats, wanted: int) -> Spectrum:
    """By LAPACK, after lifting the known zeros above all other eigenvalues."""
    lifted = 3 * null @ null.T
    lifted += dense(L)
    last = min(wanted + SPARE_VECTORS, len(null) - null.shape[1]) - 1
    return Spectrum(
        *linalg.eigh(
            lifted.T, subset_by_index=(0, last), overwrite_a=True, check_finite=False
        )
    )


def _iterate(
    L: Graph, null: Floats, wanted: int, accuracy: Accuracy, roots: Floats | None
) -> Spectrum | None:
    """Take the best vectors within a subspace, and widen it by their corrections, until none is needed.

    None, if the steps run out first.
    """
    is_full, resolution = isinstance(L, np.ndarray), _resolution(L)
    # A product with a full matrix costs about as much for eight vectors as for two.
    block = max(wanted + SPARE_VECTORS + wanted // 8, 8 * is_full)
    factors = cache(lambda: by_factors(L))
    start, preconditioners = plan(L, null, block, roots, factors)
    # The start, and a few steps' corrections before the subspace has to shrink.
    room = max(len(start), block) + max(2 * block, 24) + is_full * 8 * block
    space = _Subspace(L, null, room)
    space.widen(start)
    del start
    rng, before = np.random.default_rng(0), np.full(block, np.inf)
    for step, precondition in enumerate(counted(preconditioners, "eigensolver step"), 1):
        if precondition is None:
            space.size, before = 0, np.full(block, np.inf)
            continue
        # A nearly zero eigenvalue can be magnified so much that all the rows come out alike.
        for prepare in (precondition, unchanged):
            if space.size < block:
                noise = rng.random((block, L.shape[0])) - 0.5
                space.widen(prepare(noise, np.zeros(block)))
        values = space.lowest_values()[:block]
        spread = _spread(values)
        scale = min(values[wanted - 1], spread)
        if scale < 300 * ROUNDING:
            require_float64(L)
        # Slow progress is not arrival, so a fall counts for more with each step.
        is_settled = accuracy.has_settled(values, step * (before - values), wanted)
        moving = np.flatnonzero(~is_settled)
        residuals, before = space.residuals(moving), values
        errors = np.sqrt(squared_norms(residuals))
        allowed = max(accuracy.residual * scale, PRECISE.residual * spread) + resolution
        is_large = errors > allowed
        # No eigenvalue is below 0, so a whole block of zeros cannot be improved.
        if np.any(moving[is_large] < wanted) and values[-1] >= resolution / 10:
            residuals = residuals[is_large]
            residuals /= errors[is_large, None]
            space.widen(precondition(residuals, values[moving[is_large]]))
            continue
        vectors = space.vectors(block)
        bound = values[wanted - 1] * (1 - accuracy.last_fall) - allowed
        if bound <= (0 if accuracy.is_wary else SMOOTH):
            return Spectrum(values, vectors.T)
        # A spare vector may still be on its way down, so the search does not avoid those.
        found = np.vstack([null, vectors[:wanted]])
        guide = unchanged if bound > SMOOTH else precondition
        if values[0] < SHIFT and bound <= SMOOTH and not is_full:
            guide = factors() or guide  # multigrid's float32 drowns beside such a value
        lower = overlooked(L, found, bound, guide, rng)
        if lower is None:
            return Spectrum(values, vectors.T)
        space.widen(lower)
    return None


class _Subspace:
    """Orthonormal rows V that are orthogonal to `null`, with VL and VLVᵀ."""

    def __init__(self, L: Graph, null: Floats, room: int) -> None:
        self.L, self.known, self.size = L, len(null), 0
        self.all_rows = np.empty((len(null) + room, L.shape[0]))
        self.all_rows[: len(null)] = null
        self.rows, self.images = self.all_rows[len(null) :], np.empty((room, L.shape[0]))
        self.projected = np.empty((room, room))
        self.values, self.mixes = np.empty(0), np.empty((0, 0))

    def widen(self, fresh: Floats) -> None:
        """Add the directions of these rows, which are overwritten."""
        if self.size + len(fresh) > len(self.rows):
            self._keep_lowest(len(self.rows) // 2)
        fresh, is_exact = self._orthonormal(fresh, again=False)
        if not is_exact:
            fresh, _ = self._orthonormal(fresh, again=True)
        new = slice(self.size, self.size + len(fresh))
        self.size = new.stop
        images(self.L, fresh, self.images[new])
        self.projected[new, : new.stop] = inner(self.images[new], self.rows[: new.stop])

    def lowest_values(self) -> Floats:
        """The Rayleigh quotients λ of the best vectors v in the subspace, in ascending order."""
        self.values, mixes = np.linalg.eigh(self.projected[: self.size, : self.size])
        self.mixes = mixes.T
        return self.values

    def vectors(self, count: int) -> Floats:
        """The first of those vectors."""
        return blend(self.mixes[:count], self.rows[: self.size])

    def residuals(self, chosen: Indices) -> Floats:
        """Lv − λv for some of them."""
        mixes = self.mixes[chosen]
        residuals = blend(mixes, self.images[: self.size])
        residuals -= blend(self.values[chosen, None] * mixes, self.rows[: self.size])
        return residuals

    def _orthonormal(self, fresh: Floats, again: bool) -> tuple[Floats, bool]:
        """A basis for what is new in the rows, stored after V; and whether little cancelled on the way.

        Doing it `again` removes the first pass's rounding errors, and rows that were nothing else.
        """
        old = self.all_rows[: self.known + self.size]
        overlaps = inner(fresh, old)
        spare = self.images[self.size :][: len(fresh)]
        fresh -= blend(overlaps, old, spare)
        gram = inner(fresh, fresh)
        lengths = np.sqrt(np.maximum(gram.diagonal(), 1 if again else 1e-300))
        squares, mixes = np.linalg.eigh(gram / lengths / lengths[:, None])
        kept = squares > (1e-2 if again else 1e-12)
        mixes = (mixes[:, kept] / np.sqrt(squares[kept])).T / lengths
        is_exact = np.all(squares > 1e-3) and np.all(np.abs(mixes @ overlaps) < 100)
        return blend(mixes, fresh, self.rows[self.size :][: len(mixes)]), bool(is_exact)

    def _keep_lowest(self, count: int) -> None:
        """Make room, by shrinking the subspace to its best vectors."""
        for rows in (self.rows, self.images):
            blend(self.mixes[:count], rows[: self.size], rows[:count])
        self.projected[:count, :count], self.size = np.diag(self.values[:count]), count
