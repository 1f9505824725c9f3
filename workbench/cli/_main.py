"""Parsing the command line. A command's module is imported only if it runs, to start quickly."""

import argparse
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from workbench.errors import WorkbenchError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see {self.prog} --help\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="workbench", description="From a table to a trusted model.")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")

    def add(name: str, summary: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        command.set_defaults(command=f"workbench.cli._{name}:{name}")
        return command

    demo = add("demo", "profile a sample table, train on it and write a report")
    demo.add_argument("-o", "--output", type=Path, help="the report; by default NAME-report.html")
    report = add("report", "profile a file and write the result as HTML")
    report.add_argument("file", type=Path, metavar="FILE")
    purpose = report.add_mutually_exclusive_group()
    purpose.add_argument("--target", help="a column to rank the others against")
    purpose.add_argument("--against", type=Path, help="an earlier file, to report drift from")
    report.add_argument("-o", "--output", type=Path, help="the report; by default NAME-report.html")
    add("info", "show the version, the instruction set and the threads in use")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and give its exit status. A user's mistake is one line, with no traceback."""
    options = vars(_parser().parse_args(arguments))
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print(f"warning: {message}", file=sys.stderr)
            pkgutil.resolve_name(options.pop("command"))(**options)
    except WorkbenchError as error:
        print(f"workbench: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
