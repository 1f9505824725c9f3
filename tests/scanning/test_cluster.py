"""With a real scheduler and worker processes."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import workbench as wb
from workbench import _native as native
from workbench import errors
from workbench.profiling import _scanned

CUTS = [0, 1, *range(250, 3000, 250)]
SEARCH = {"features": ["x", "whole", "word"], "trials": 7, "folds": 3, "epochs": 8}


def is_idle(client):
    scheduled = client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
    held = client.run(lambda dask_worker: len(dask_worker.state.tasks))
    return scheduled == 0 and not any(held.values())


@pytest.mark.parametrize("ending", ["parquet", "csv"])
def test_workers_give_the_same_bits(client, table, spread, ending, monkeypatch):
    monkeypatch.setattr(_scanned, "_MOST_SAMPLED_ROWS", 1000)
    folder = spread(table, CUTS, ending)
    there, here = (wb.profile(wb.scan(folder, client=c), target="flag") for c in (client, None))
    assert there.to_json() == here.to_json()
    assert there.correlation(method="spearman").equals(here.correlation(method="spearman"))
    client.wait_until(lambda: is_idle(client))


def test_kernels_run_on_the_workers_on_one_thread_each(client, table, spread):
    def whereabouts(piece):
        return {"process": [os.getpid()], "threads": [wb._native.runtime.threads()]}

    found = wb.stats.describe(wb.scan(spread(table, CUTS), client=client).map(whereabouts))
    assert {found["min"]["process"], found["max"]["process"]} <= {p.pid for p in client.processes}
    assert found["max"]["threads"] == 1


def test_a_dask_dataframe_goes_to_the_current_client(client, table):
    import dask.dataframe as dd

    partitions = dd.from_pandas(table.to_pandas(), 5)
    marked = partitions[partitions["steps"] != 1].map_partitions(
        lambda rows: rows.assign(process=os.getpid())
    )
    with client.as_current():
        found = wb.stats.describe(marked)
    expected = wb.stats.describe(table[table["steps"] != 1])
    pd.testing.assert_frame_equal(found.loc[expected.index, expected.columns], expected, rtol=1e-9)
    assert found["min"]["process"] in [process.pid for process in client.processes]


def test_a_corrupt_file_is_named(client, table, spread):
    folder = spread(table, CUTS)
    path = folder / "part-5.parquet"
    data = path.read_bytes()
    path.write_bytes(data[:4] + bytes(3000) + data[3004:])
    with pytest.raises(errors.ReadError, match=r"part-5\.parquet"):
        wb.profile(wb.scan(folder, client=client))
    path.write_bytes(data[:3000])
    with pytest.raises(errors.ReadError, match=r"part-5\.parquet"):
        wb.scan(folder, client=client)


def test_cancelling_leaves_no_tasks(client, table, spread, tmp_path):
    slow, begun = tmp_path / "slow", tmp_path / "begun"

    def dawdle(piece):
        if slow.exists():
            begun.touch()
            time.sleep(0.5)
        return piece

    def interrupt(done, total):
        if begun.exists():
            raise KeyboardInterrupt

    scan = wb.scan(spread(table, CUTS), client=client).map(dawdle)
    slow.touch()
    with native.watching(interrupt), pytest.raises(KeyboardInterrupt):
        wb.profile(scan)
    client.wait_until(lambda: is_idle(client))


def test_folds_and_trials_give_what_they_give_here(client, table):
    there, here = (
        wb.cross_validate(table, "flag", features=["x", "word"], epochs=8, client=c)
        for c in (client, None)
    )
    assert there.scores.equals(here.scores)
    assert there.predictions.equals(here.predictions)
    assert (there.notes, there.intervals) == (here.notes, here.intervals)
    assert [r.rows for r in there._records] == [r.rows for r in here._records]
    there, here = (wb.tune(table, "flag", client=c, **SEARCH) for c in (client, None))
    assert "pruned" in there.trials["state"].tolist()
    assert there.trials.equals(here.trials)
    assert there.metrics == here.metrics
    client.wait_until(lambda: is_idle(client))


def test_stopping_a_study_stops_its_fits(client, table):
    endless = wb.models.MLPClassifier(epochs=10**6, early_stopping=False)
    study = wb.cross_validate(
        table, "flag", features=["x"], model=endless, client=client, background=True
    )
    client.wait_until(lambda: sum(map(len, client.processing().values())) >= 2)
    time.sleep(2)
    study.stop()
    assert study.wait().state == "stopped"
    client.wait_until(lambda: is_idle(client))


def test_closing_the_client_ends_its_work_with_a_clear_error(client, table, spread, tmp_path):
    def stall(features):
        (tmp_path / "begun").touch()
        while not (tmp_path / "released").exists():
            time.sleep(0.02)
        return features

    model = make_pipeline(FunctionTransformer(stall), LogisticRegression())
    try:
        with type(client)(client.scheduler.address, set_as_default=False) as brief:
            scan = wb.scan(spread(table, CUTS), client=brief)
            study = wb.cross_validate(
                table, "flag", model=model, features=["x"], client=brief, background=True
            )
            client.wait_until((tmp_path / "begun").exists)
        client.wait_until(lambda: study.state != "running")
    finally:
        (tmp_path / "released").touch()
    for call in (study.wait, scan.head, partial(wb.tune, table, "flag", client=brief)):
        with pytest.raises(errors.StateError, match=r"client (is|was) closed"):
            call()
    client.wait_until(lambda: is_idle(client))


def test_a_client_has_to_be_one(table):
    with pytest.raises(errors.InvalidTypeError, match=r"Client\(address\)"):
        wb.cross_validate(table, "flag", client="tcp://scheduler:8786")


def test_workers_can_die_mid_profile_and_mid_search(frail_client, table, spread, tmp_path):
    client, armed, victim = frail_client, tmp_path / "armed", tmp_path / "victim"
    processes = {process.pid: process for process in client.processes}
    workers = set(processes)

    def hang_once(rows):
        if armed.exists() and os.getpid() in workers:
            with suppress(FileExistsError):
                victim.symlink_to(str(os.getpid()))
                time.sleep(600)
        return rows

    def with_a_death(work):
        victim.unlink(missing_ok=True)
        armed.touch()
        with ThreadPoolExecutor(1) as pool:
            result = pool.submit(work)
            client.wait_until(victim.is_symlink)
            processes[int(victim.readlink().name)].kill()
            return result.result()

    scan = wb.scan(spread(table, CUTS), client=client).map(hang_once)
    profile = partial(wb.profile, scan, target="flag")
    assert profile().to_json() == with_a_death(profile).to_json()

    model = make_pipeline(FunctionTransformer(hang_once), LogisticRegression())
    space = {"logisticregression__C": [1e-4, 1e-3, 0.01, 0.1, 1.0]}
    search = partial(wb.tune, table, "flag", features=["x", "whole"], model=model, space=space)
    found, expected = with_a_death(partial(search, client=client)), search()
    assert found.trials.equals(expected.trials)
    assert found.metrics == expected.metrics
