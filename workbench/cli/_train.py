"""``workbench train``."""

from pathlib import Path

from workbench import split
from workbench._native._progress import has_audience
from workbench.callbacks import ProgressBar
from workbench.cli._paths import check_outputs
from workbench.evaluation import stated
from workbench.frames import read
from workbench.storing import save
from workbench.training import Run
from workbench.workflow import train as train_model


def print_results(run: Run) -> None:
    """What was decided, the scores, and last of all anything that undermines them."""
    print(*run.notes, "", f"Scores on {run._evaluation().description}:", sep="\n")
    for name, score in run.metrics.items():
        print(f"  {stated(name, score, run.intervals[name], run.baseline[name])}")
    for finding in run.findings:
        print(f"\n{finding} {finding.action}")


def train(
    file: Path,
    target: str,
    output: Path,
    model: str,
    features: list[str] | None,
    exclude: list[str] | None,
    task: str | None,
    text_model: str | None,
    time: list[str] | None,
    group: list[str] | None,
    holdout: float,
    epochs: int | None,
    seed: int,
    report: Path | None,
) -> None:
    """Train on a file, print the scores and save the model."""
    check_outputs({"model": output, "report": report}, {"table": file})
    rule = split.random(holdout)
    if time or group:
        rule = split.by_time(time, holdout) if time else split.by_group(group or [], holdout)
    frame = read(file)
    print(*frame.notes, sep="\n", end="\n" * bool(frame.notes))
    run = train_model(
        frame,
        target,
        model=model,
        features=features,
        exclude=exclude,
        split=rule,
        task=task,
        text_model=text_model,
        epochs=epochs,
        seed=seed,
        callbacks=[ProgressBar()] * has_audience(),
    )
    if run.state == "stopped":
        # Half a model must not take the place of a whole one, nor pass for one in a script.
        raise KeyboardInterrupt
    print_results(run)
    save(run.model, output)
    print(f"\nWrote {output}")
    if report is not None:
        run.to_html(report)
        print(f"Wrote {report}")
