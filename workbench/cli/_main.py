"""Parsing the command line. A command's module is imported only if it runs, to start quickly."""

import argparse
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from workbench.errors import WorkbenchError

_COLUMNS: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "COLUMN"}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see {self.prog} --help\n")


def _train_arguments(train: argparse.ArgumentParser) -> None:
    train.add_argument("file", type=Path, metavar="FILE")
    train.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")
    train.add_argument(
        "-o", "--output", type=Path, required=True, metavar="MODEL", help="the file to save"
    )
    train.add_argument(
        "--model",
        default="boosting",
        metavar="KIND",
        help="boosting (the default), mlp, linear or forest",
    )
    train.add_argument("--features", help="the columns to use; by default all", **_COLUMNS)
    train.add_argument("--exclude", help="columns to leave out", **_COLUMNS)
    train.add_argument("--task", help="classification or regression; by default inferred")
    train.add_argument(
        "--text-model",
        metavar="NAME",
        help="an encoder for free text, as a folder or a Hugging Face name; by default none",
    )
    split = train.add_mutually_exclusive_group()
    split.add_argument("--time", help="hold out the latest rows by these columns", **_COLUMNS)
    split.add_argument("--group", help="hold out whole groups of these columns", **_COLUMNS)
    train.add_argument(
        "--holdout",
        type=float,
        default=0.2,
        metavar="SHARE",
        help="how much to hold out; by default 0.2",
    )
    train.add_argument("--epochs", type=int, metavar="N", help="the most epochs or trees")
    train.add_argument("--seed", type=int, default=0, metavar="N", help="by default 0")
    train.add_argument("--report", type=Path, metavar="HTML", help="also write the run's report")


def _predict_arguments(predict: argparse.ArgumentParser) -> None:
    predict.add_argument("model", type=Path, metavar="MODEL")
    predict.add_argument("file", type=Path, metavar="FILE")
    predict.add_argument("-o", "--output", type=Path, help="by default NAME-predictions.csv")
    predict.add_argument("--keep", default=[], help="columns to copy to the output", **_COLUMNS)
    predict.add_argument(
        "--verbatim",
        action="store_true",
        help="do not escape text that a spreadsheet would take for a formula",
    )


def _port(text: str) -> int:
    if not (text.isdecimal() and int(text) < 1 << 16):
        raise argparse.ArgumentTypeError(f"it must be a number up to 65535, not {text!r}")
    return int(text)


def _server_arguments(server: argparse.ArgumentParser, file: str) -> None:
    server.add_argument("file", type=Path, nargs="?", metavar="FILE", help=file)
    server.add_argument("--port", type=_port, metavar="N", help="by default a free one")
    server.add_argument("--no-browser", action="store_true", help="only print the address")


def _dashboard_arguments(dashboard: argparse.ArgumentParser) -> None:
    _server_arguments(dashboard, "a table or a saved model to open, or the folder to share")
    dashboard.add_argument(
        "--folder", type=Path, help="whose tables visitors may open; by default the present one"
    )
    dashboard.add_argument(
        "--ip",
        default="127.0.0.1",
        metavar="ADDRESS",
        help="where to listen; any but the default, this computer alone, requires a token",
    )
    dashboard.add_argument(
        "--token",
        action="store_true",
        help="require a token in any case; it is random, unless WORKBENCH_TOKEN gives one",
    )
    dashboard.add_argument(
        "--base-url", default="/", metavar="PATH", help="the path that a proxy serves it under"
    )
    dashboard.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="with no token, the public name of a proxy that has its own login",
    )
    dashboard.add_argument(
        "--max-upload", type=int, default=500, metavar="MB", help="by default 500"
    )
    dashboard.add_argument(
        "--max-visitors",
        type=int,
        default=20,
        metavar="N",
        help="pages open at once; by default 20",
    )


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="workbench", description="From a table to a trusted model.")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")

    def add(name: str, summary: str) -> argparse.ArgumentParser:
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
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
    _train_arguments(add("train", "train on a file, print its held-out scores and save the model"))
    _predict_arguments(add("predict", "predict each row of a file with a saved model"))
    _server_arguments(add("lab", "start JupyterLab"), "a table to explore, a notebook or a folder")
    _dashboard_arguments(add("dashboard", "serve the dashboards, which need no code"))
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
