"""``workbench predict``."""

from pathlib import Path

from workbench._wording import counted
from workbench.cli._paths import check_outputs
from workbench.workflow._applying import load_model, prediction_table


def predict(model: Path, file: Path, output: Path | None, keep: list[str], verbatim: bool) -> None:
    """Write a row of predictions for each row of a file."""
    path = output or Path(f"{file.stem}-predictions.csv")
    check_outputs({"predictions": path}, {"model": model, "table": file})
    fitted = load_model(model)
    frame = fitted._read(file)
    result = prediction_table(fitted, frame, keep)
    result.write(path, escape_formulas=not verbatim)
    print(*frame.notes, f"Wrote {counted(len(result), 'prediction')} to {path}", sep="\n")
