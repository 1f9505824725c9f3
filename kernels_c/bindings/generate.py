"""Write the C source of the cffi extension module. CMake runs this with the output path."""

import re
import sys
from pathlib import Path

from cffi import FFI

HERE = Path(__file__).parent
HEADERS = [
    HERE.parent / "include" / f"wb_{name}.h"
    for name in (
        "runtime",
        "frame",
        "table",
        "values",
        "csv",
        "stats",
        "summaries",
        "tensor",
        "graph",
        "host",
        "compiled",
        "learning",
        "trees",
        "models",
        "leaks",
        "scaling",
        "resampling",
        "crossfilter",
        "sparse",
        "words",
        "weights",
        "transformer",
    )
] + [HERE / "wb_python.h"]


def declarations(header: Path) -> str:
    """The header without the directives that cffi cannot read."""
    return re.sub(r"^#(include|pragma).*$", "", header.read_text(), flags=re.MULTILINE)


def main(output: str) -> None:
    builder = FFI()
    for header in HEADERS:
        builder.cdef(declarations(header))
    builder.cdef('extern "Python" bool wb_python_poll(int64_t done, int64_t total);')
    builder.cdef('extern "Python" bool wb_python_print(void *, int, const wb_word *);')
    includes = "\n".join(f'#include "{header.name}"' for header in HEADERS)
    builder.set_source("workbench._native._core", includes)
    builder.emit_c_code(output)


if __name__ == "__main__":
    main(sys.argv[1])
