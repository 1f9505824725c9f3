"""The board of a run or a monitor: where it stands, and what can be done with it."""

from collections.abc import Sequence

from workbench._wording import counted, duration, figure
from workbench.plots._curves import Curves, chart_scene
from workbench.plots._geometry import Scene, shortened
from workbench.plots._scores import latest_scene, results_scene
from workbench.training import Monitor, Record, Run


def _speed(record: Record) -> list[str]:
    """Since the run began, or was resumed from a checkpoint."""
    start = record.log.first
    if start is None or record.step <= start.step or record.seconds <= start.seconds:
        return []
    rounds = (record.step - start.step) / record.steps_per_round / (record.seconds - start.seconds)
    if record.steps_per_round > 1 and (rows := record.setup.parts.get("training")):
        return [f"{shortened(rounds * rows, digits=3)} rows/s"]
    if rounds >= 1:
        return [f"{shortened(rounds, digits=3)} {record.round_name}s/s"]
    return [f"{duration(1 / rounds)} per {record.round_name}"] * (record.rounds != 1)


def _status(record: Record, done: int, present: int) -> str:
    name, planned, spent = record.round_name, record.rounds, duration(record.seconds)
    if not record.is_live:
        count = f"{done:,} of {counted(planned, name)}" if planned else counted(done, name)
        spent = f"{record.seconds:.2f} s" if record.seconds < 1 else spent
        return " · ".join([f"{count} in {spent}", *_speed(record) * (record.seconds >= 0.5)])
    parts = [f"{name.capitalize()} {present:,}" + f" of {planned:,}" * bool(planned), spent]
    parts += _speed(record)
    if 0 < record.step < (steps := planned * record.steps_per_round):
        parts.append(f"at most {duration(record.seconds * (steps / record.step - 1))} left")
    return " · ".join(parts)


def _progress(record: Record) -> float:
    if record.state == "finished":
        return 100
    steps = record.rounds * record.steps_per_round
    return min(100, round(100 * record.step / steps, 1)) if steps else 0


def _steering(run: Run) -> Scene:
    rate = run.progress.get("learning_rate")
    return {
        "roundName": run.round_name,
        "hasRate": "learning_rate" in run._record.columns,
        "rate": "" if rate is None else figure(rate, digits=3),
        "canRewind": run.best_epoch is not None,
    }


def standing_scene(subject: Run | Monitor) -> Scene:
    """The board's heading: what is being trained, and how far that has got."""
    record = subject._record
    # Read first: a scene that says the run has ended must show all of it.
    state = record.state
    done = present = record.step
    if isinstance(subject, Run):
        done, present = subject.epoch, min(subject.epoch + 1, subject.epochs)
    status = _status(record, done, present)
    return {"title": record.title, "state": state, "status": status, "progress": _progress(record)}


def run_scene(subject: Run | Monitor, earlier: Sequence[Curves] = ()) -> Scene:
    """The whole board, as of now."""
    record, standing = subject._record, standing_scene(subject)
    parts: Scene
    if isinstance(subject, Run):
        parts = {
            "chart": chart_scene(record, earlier, most_panels=2),
            "results": results_scene(record),
            "steering": _steering(subject),
        }
    else:
        parts = {
            "chart": chart_scene(record, earlier, most_panels=3),
            "results": latest_scene(record),
            "steering": None,
        }
    return {
        **standing,
        **parts,
        "holdsKernel": subject._holds_kernel,
        "findings": [f"{finding.message} {finding.action}".strip() for finding in record.findings],
        "notes": record.notes[:],
        "error": record.failure,
    }
