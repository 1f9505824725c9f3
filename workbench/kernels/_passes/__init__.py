"""Named, pure rewrites of a program."""

from workbench.kernels._passes.algebra import cancel_transposes, drop_identities
from workbench.kernels._passes.checks import hoist_checks
from workbench.kernels._passes.control import settle_control
from workbench.kernels._passes.dead_code import remove_dead_code
from workbench.kernels._passes.duplicates import merge_duplicates
from workbench.kernels._passes.expansion import expand_matrices
from workbench.kernels._passes.folding import fold_constants
from workbench.kernels._passes.fusion import fuse_sweeps
from workbench.kernels._passes.hoisting import hoist_accesses
from workbench.kernels._passes.parallel import choose_lanes, parallelize
from workbench.kernels._passes.scalars import scalarize

__all__ = [
    "cancel_transposes",
    "choose_lanes",
    "drop_identities",
    "expand_matrices",
    "fold_constants",
    "fuse_sweeps",
    "hoist_accesses",
    "hoist_checks",
    "merge_duplicates",
    "parallelize",
    "remove_dead_code",
    "scalarize",
    "settle_control",
]
