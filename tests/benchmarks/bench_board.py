"""What watching costs: the same background run with and without its live board.

The board's updates are encoded as a kernel would encode them, and its static form is kept up to
date as in a notebook. Drawing them is the browser's work.
The ratio to look for is above 0.95.
"""

import json
import os
from functools import partial

from tests.benchmarks.bench_training import make_network, make_problem
from tests.benchmarks.harness import OURS, Workload

HIDDEN = (64, 64)


def training(rows, epochs, watched):
    from IPython.core.interactiveshell import InteractiveShell

    from workbench import Trainer, nn
    from workbench.widgets import TrainingBoard

    shell = InteractiveShell.instance()
    shell.kernel, shell.display_pub.publish = None, lambda data, **_: json.dumps(data)
    os.environ["WORKBENCH_PROGRESS"] = "0"
    X, y, state = make_problem(HIDDEN)
    model = make_network(nn, HIDDEN)

    def work():
        model.load_state_dict(state)
        run = Trainer(model, epochs=epochs).start(X[:rows], y[:rows], validation=0.1)
        if watched:
            board = TrainingBoard(run)
            board.observe(lambda change: json.dumps(change.new), "_scene")
            board._ipython_display_()
        return run.wait()

    return work, lambda run: run.history.loss.to_numpy()


# Short epochs are the hard case: there is much to draw, and training needs the interpreter often.
for name, rows, epochs in [("long", 200_000, 5), ("short", 1000, 1000)]:
    Workload(
        f"board-{name}",
        f"{epochs:,} epochs over {rows:,} rows, watched on the board",
        {
            OURS: partial(training, rows, epochs, True),
            "no board": partial(training, rows, epochs, False),
        },
        repeats=4,
    )
