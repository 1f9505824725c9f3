"""Finding the system's C compiler, and running it."""

import os
import platform
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from workbench._native import _core, runtime
from workbench._wording import quote
from workbench.errors import KernelError

HEADER = Path(_core.__file__).with_name("wb_host.h")

# Each operation is rounded on its own, and nothing is vectorised but what the emitter chose. So
# every mode and instruction set computes the same bits.
_FLAGS = (
    *("-std=gnu11", "-O2", "-fPIC", "-shared", "-pipe", "-w", "-ffreestanding", "-fwrapv"),
    *("-fno-strict-aliasing", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"),
    *("-fno-tree-vectorize", "-fno-tree-slp-vectorize"),
    "-fno-tree-ter",  # Keeps the chains of two registers interleaved, as they are written.
)
_WIDE_FLAGS = ("-mavx2", "-mbmi", "-mbmi2")
_ADVICE = (
    "install one with `xcode-select --install`"
    if sys.platform == "darwin"
    else "install one with `apt-get install gcc`, `dnf install gcc` or `conda install c-compiler`"
)


class Toolchain(NamedTuple):
    """A compiler, set for this processor."""

    command: tuple[str, ...]
    identity: str
    """What changes whenever the same source might give other code."""

    def compile(self, text: str, library: Path) -> None:
        """Make a shared library of C source. An interrupt ends the compiler too."""
        arguments = [*self.command, f"-I{HEADER.parent}", "-x", "c", "-", "-o", str(library), "-lm"]
        try:
            process = subprocess.Popen(
                arguments,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            raise KernelError(f"cannot run {self.command[0]}: {error.strerror}") from None
        with process:
            try:
                output, _ = process.communicate(text.encode())
            except BaseException:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise
        if process.returncode or not library.is_file():
            raise KernelError(
                f"{self.command[0]} could not compile the kernel; it has to be GCC 10 or Clang 10, "
                f"or newer\n{output.decode(errors='replace')[-2000:]}".rstrip()
            )


def register_bytes() -> int:
    """The width of the vectors that kernels use on the instruction set in use."""
    return 16 if runtime.instruction_set() == "baseline" else 32


def find_toolchain() -> Toolchain:
    """The compiler that `CC` names, or else the first of the usual ones."""
    named = shlex.split(os.environ.get("CC", ""))
    candidates = named[:1] or ["cc", "gcc", "clang"]
    if not (path := next(filter(None, map(shutil.which, candidates)), None)):
        missing = f"CC names {quote(named[0])}, which" if named else "one"
        raise KernelError(
            f"kernels need a C compiler, and {missing} was not found; {_ADVICE}, or set CC to the "
            "path of one"
        )
    command = (path, *named[1:], *_FLAGS, *(_WIDE_FLAGS if register_bytes() > 16 else ()))
    # Asking a compiler for its version would take longer than loading a cached kernel does.
    programs = [
        Path(found).resolve() for word in (path, *named[1:]) if (found := shutil.which(word))
    ]
    stamps = [(str(each), each.stat().st_size, each.stat().st_mtime_ns) for each in programs]
    machine = (platform.system(), platform.machine(), runtime.instruction_set())
    return Toolchain(command, repr((command, stamps, machine, HEADER.read_text())))
