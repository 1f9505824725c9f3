"""A tall design, reduced to a square matrix with the same singular values and right vectors."""

from workbench import linalg
from workbench.models._design import Design, diagonal_of
from workbench.tensors import Tensor, concatenate


def _axes(gram: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The columns' lengths, and the eigenvalues and vectors for columns of length one."""
    lengths = diagonal_of(gram).sqrt()
    divisors = lengths + (lengths == 0)
    values, vectors = linalg.eigh(gram / divisors / divisors[:, None])
    return lengths, values.relu(), vectors


def square_root(design: Design, beside: Tensor | None = None) -> Tensor:
    """An `R` for which ``[A, beside] = Q @ R``, where the columns of `Q` are orthonormal.

    A Gram matrix loses half the digits of the small singular values. But its eigenvectors turn the
    columns until they are nearly orthogonal, and the Gram matrix of those loses none. This is SVQB
    done twice (Stathopoulos and Wu, 2002): as accurate as QR, at the speed of matrix products.
    """
    lengths, _, vectors = _axes(design.gram())
    turned = design.project(vectors.T / (lengths + (lengths == 0)))
    if beside is not None:
        turned = concatenate([turned, beside], axis=1)
    sizes, values, mixes = _axes(Design(turned).gram())
    root = values.sqrt()[:, None] * mixes.T * sizes
    columns = len(lengths)
    return concatenate([root[:, :columns] @ vectors.T * lengths, root[:, columns:]], axis=1)
