"""Factorisations and solvers for tensors. All work in float64, by LAPACK, and have gradients."""

from workbench.linalg._solvers import eigh, eigvalsh, lstsq, norm, ridge, solve, svd

__all__ = ["eigh", "eigvalsh", "lstsq", "norm", "ridge", "solve", "svd"]
