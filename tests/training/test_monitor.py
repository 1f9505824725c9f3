import threading

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.plots import run_scene


def panels(monitor):
    drawn = run_scene(monitor)["chart"]["panels"]
    return {panel["title"]: [line["label"] for line in panel["series"]] for panel in drawn}


def test_a_pytorch_loop_reaches_the_board(torch):
    weight = torch.ones(1, requires_grad=True)
    optimizer = torch.optim.SGD([weight], lr=0.25)
    with wb.Monitor(steps=3) as monitor:
        for step in range(3):
            loss = weight.square().sum()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            monitor.log(step=step, loss=loss, learning_rate=0.25)
        with pytest.raises(TypeError, match=r"loss must be a single number, not of shape \(2,\)"):
            monitor.log(loss=torch.ones(2))
    assert monitor.history.loss.tolist() == [1, 0.25, 0.0625]
    assert panels(monitor) == {"Loss": ["loss 0.0625"], "Learning rate": ["rate 0.25"]}
    assert repr(monitor) == "Monitor: Training, finished at step 2"


def test_a_rare_metric_is_drawn_among_many_steps_of_another():
    monitor = wb.Monitor()
    for step in range(1, 20_001):
        monitor.log(train_loss=1 / step)
        if step % 5001 == 0:
            monitor.log(step, val_loss=np.float32(0.5), val_top_5=wb.tensor(0.75))
    assert panels(monitor) == {
        "Loss": ["training 5e-05", "validation 0.5"],
        "Validation top 5": ["top 5 0.75"],
    }
    training, validation = run_scene(monitor)["chart"]["panels"][0]["series"]
    assert (training["line"].count("L") < 1000, len(validation["dots"])) == (True, 3)


def test_names_stay_text_and_undefined_values_are_left_out_of_a_report(tmp_path):
    with wb.Monitor("<b>", step_name="<i>") as monitor:
        monitor.to_html(tmp_path / "empty.html")
        for value in (1e308, np.nan, -1e308, np.inf, 0):
            monitor.log(**{"<u>": value, "": value, "val_": 1, "learning_rate": -value})
        monitor.note("<s>")
    monitor.to_html(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert [tag for tag in "bius" if f"<{tag}>" in page or f"&lt;{tag}&gt;" not in page] == []
    assert "nan" not in page.partition("</style>")[2]


@pytest.mark.parametrize(
    ("error", "state"), [(KeyboardInterrupt(), "stopped"), (OSError("full"), "failed")]
)
def test_the_way_the_loop_ends_shows_and_is_still_raised(error, state):
    monitor = wb.Monitor()
    monitor.log(loss=1)
    with pytest.raises(type(error)), monitor:
        raise error
    assert (monitor.state, len(monitor.history)) == (state, 1)
    assert run_scene(monitor)["error"] == ("OSError: full" if state == "failed" else None)


def test_a_loop_on_another_thread_sees_stop():
    monitor = wb.Monitor()

    def loop():
        while not monitor.stopped:
            monitor.log(loss=1)

    thread = threading.Thread(target=loop, daemon=True)
    thread.start()
    monitor.stop()
    thread.join(60)
    assert not thread.is_alive()


def test_a_bad_log_is_explained_and_records_nothing():
    with wb.Monitor() as monitor:
        monitor.log(5, loss=1)
        with pytest.raises(ValueError, match="step 4 comes after step 5"):
            monitor.log(4, loss=2)
        with pytest.raises(TypeError, match='phase must be a single number, not "warm"'):
            monitor.log(6, loss=2, phase="warm")
    with pytest.raises(wb.errors.StateError, match="this monitor is closed"):
        monitor.log(7, loss=2)
    pd.testing.assert_frame_equal(monitor.history, pd.DataFrame({"step": [5], "loss": [1.0]}))


def test_large_levels_fit_the_margin():
    monitor = wb.Monitor()
    for loss in (0, 1.9e9):
        monitor.log(loss=loss)
    ticks = run_scene(monitor)["chart"]["panels"][0]["ticks"]
    assert [tick["text"] for tick in ticks] == ["0", "500M", "1G", "1.5G", "2G"]
