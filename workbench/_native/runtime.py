"""Which instruction set and how many threads the C core uses."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from workbench._arguments import one_of, whole_number
from workbench._native._calls import call, lib

_INSTRUCTION_SETS = {
    "baseline": lib.WB_ISA_BASELINE,
    "avx2": lib.WB_ISA_AVX2,
    "avx512": lib.WB_ISA_AVX512,
}


def available_instruction_sets() -> list[str]:
    """Those that this processor can run, slowest first."""
    return [name for name, code in _INSTRUCTION_SETS.items() if lib.wb_isa_available(code)]


def instruction_set() -> str:
    """The one in use."""
    return next(name for name, code in _INSTRUCTION_SETS.items() if code == lib.wb_isa_current())


def threads() -> int:
    """The threads that share a large call."""
    return int(lib.wb_pool_size())


@contextmanager
def confined() -> Iterator[None]:
    """Meanwhile, this thread's calls use no others."""
    was_confined = lib.wb_pool_confine(True)
    try:
        yield
    finally:
        lib.wb_pool_confine(was_confined)


def installed_memory() -> int:
    """The machine's memory in bytes."""
    return int(lib.wb_memory_installed())


def select_instruction_set(name: str) -> None:
    """Override the choice, while no other thread is computing."""
    one_of("WORKBENCH_ISA on this processor", name, available_instruction_sets())
    call(lib.wb_isa_select, _INSTRUCTION_SETS[name])


def set_threads(count: int | str) -> None:
    """Override the thread count, while no other thread is computing."""
    number = int(count) if isinstance(count, str) and count.isdecimal() else count
    call(lib.wb_pool_resize, whole_number("WORKBENCH_THREADS", number, most=lib.WB_MAX_THREADS))


def configure_from_environment() -> None:
    """Apply `WORKBENCH_ISA` and `WORKBENCH_THREADS`."""
    if name := os.environ.get("WORKBENCH_ISA", "").strip().lower():
        select_instruction_set(name)
    if count := os.environ.get("WORKBENCH_THREADS", "").strip():
        set_threads(count)
