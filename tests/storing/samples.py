"""Something of every type that can be saved, and what each is seen to do.

`python -m tests.storing.samples` saves those that the current format version has no file for yet,
beside what they did then. It never rewrites a file: those stand for the ones that users have.
"""

import collections
import copy
import dataclasses
import datetime as dt
import decimal
import fractions
import inspect
import json
import pathlib
import uuid
import warnings
import zoneinfo
from functools import partial

import numpy as np
import pandas as pd
from sklearn import compose, feature_selection, linear_model, pipeline, preprocessing
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils import Bunch, get_tags

import workbench as wb
from workbench.preprocessing._named_encoder import NamedEncoder
from workbench.preprocessing._target_means import Folds
from workbench.storing import FORMAT_VERSION
from workbench.storing._forms import all_forms
from workbench.workflow._runs import Outcome

SAVED = pathlib.Path(__file__).parent / "saved"

# The saved files were fitted to these, so they cannot change.
ROW = np.arange(120)
NUMBERS = pd.DataFrame({"a": ROW * 7 % 11 / 4, "b": ROW * 5 % 13 + 1.0, "c": ROW % 3 * 1.0})
TABLE = NUMBERS.assign(
    gappy=np.where(ROW % 9 == 1, np.nan, ROW % 5),
    few=[("red", "blue", None, "green")[row % 4] for row in ROW],
    many=[f"shop {row % 23}" for row in ROW],
    when=pd.Timestamp("2020-01-01") + pd.to_timedelta(ROW * 101, unit="h"),
)
VALUES = NUMBERS.a * 2 - NUMBERS.b / 3 + ROW % 4
LABELS = np.array(["low", "mid", "high"])[np.digitize(VALUES, [0.5, 3])]
SHOWN = slice(0, 6)

SMALL = {"n_estimators": 3, "max_leaves": 4, "epochs": 2, "hidden": (4,), "n_quantiles": 9}
SMALL |= {"n_features": 8}


def takes_any_table(estimator):
    return (
        type(estimator).__module__.startswith("workbench") and get_tags(estimator).input_tags.string
    )


def fitted(cls, *arguments):
    accepted = inspect.signature(cls).parameters
    estimator = cls(*arguments, **{name: SMALL[name] for name in SMALL if name in accepted})
    table = TABLE if takes_any_table(estimator) else NUMBERS
    return estimator.fit(table, LABELS if is_classifier(estimator) else VALUES)


def table_encoders():
    folds = Folds(wb.Column(ROW % 2), 2)
    settings = [{"output": "codes"}, {"output": "native"}, {"treatments": {"few": "frequency"}}]
    return [wb.preprocessing.TableEncoder(**each, cv=folds).fit(TABLE, LABELS) for each in settings]


def text_encoder():
    return wb.preprocessing.TableEncoder(treatments={"many": "text"}).fit(TABLE[["many"]], LABELS)


def scikit_learn():
    scaler, ridge = preprocessing.StandardScaler, linear_model.Ridge
    logs = preprocessing.FunctionTransformer(np.log1p)
    steps = [
        compose.make_column_transformer((logs, compose.make_column_selector("a|b"))),
        pipeline.make_union(scaler(), feature_selection.SelectKBest(k=1)),
        feature_selection.RFE(ridge()),
        feature_selection.SelectFromModel(ridge()),
        ridge(),
    ]
    made = [pipeline.make_pipeline(*steps).fit(NUMBERS, ROW % 2), Bunch(a=1)]
    made += [preprocessing.LabelEncoder().fit(LABELS), preprocessing.LabelBinarizer().fit(LABELS)]
    used = {type(each) for each in (*made, *steps, logs)} | {compose.make_column_selector}
    for tag, form in all_forms().items():
        if tag.startswith("sklearn.") and tag != "sklearn.score" and form.kind not in used:
            with warnings.catch_warnings(action="ignore"):
                made.append(fitted(form.kind) if hasattr(form.kind, "fit") else form.kind())
    return made


def network():
    nn = wb.nn
    return nn.Sequential(nn.Linear(3, 4, seed=1), nn.ReLU(), nn.Linear(4, 1, seed=2))


def layers():
    nn = wb.nn
    activations = [nn.GELU(), nn.SiLU(), nn.Tanh(), nn.Sigmoid()]
    block = nn.Residual(nn.Sequential(nn.LayerNorm(4), *activations, nn.Dropout(0.5)))
    model = nn.Sequential(nn.Linear(3, 4, seed=1), nn.BatchNorm(4), block, nn.Linear(4, 1, seed=2))
    wb.Trainer(model, loss="squared_error", epochs=1).fit(NUMBERS, VALUES)
    embedding = nn.Embedding(14, 2, seed=3)
    return [model, nn.quantize(model), embedding, nn.quantize(embedding)]


def optimizers():
    return [getattr(wb.optim, name)(0.01) for name in ("SGD", "Adam", "AdamW", "RMSprop")]


def trainer(**options):
    return wb.Trainer(network(), loss="squared_error", epochs=3, **options)


def trainer_run():
    steering = wb.callbacks.Replay([(2, "set_learning_rate", 0.01)])
    return trainer(callbacks=[steering]).fit(NUMBERS, VALUES, validation=(NUMBERS, VALUES))


def table_run(target):
    kind = wb.models.BoostingClassifier if target is LABELS else wb.models.BoostingRegressor
    table = TABLE.assign(y=target, leak=target)
    with warnings.catch_warnings(action="ignore"):
        run = wb.train(table, "y", model=kind(n_estimators=3), exclude=["leak"])
    return [run, *wb.profile(table[["y", "leak"]], target="y").findings[:1]]


def schedules():
    s = wb.schedules
    made = [s.Constant(), s.Step(every=3), s.Exponential(factor=0.9), s.Linear(floor=0.1)]
    return [
        *made,
        s.Warmup(2, then=s.Cosine()),
        s.CosineRestarts(period=4),
        s.OneCycle(),
        s.OnPlateau(),
    ]


def callbacks():
    c = wb.callbacks
    writers = [c.Checkpoint("run.checkpoint"), c.CSVLogger("log.csv"), c.JSONLLogger("log.jsonl")]
    stoppers = [c.EarlyStopping(patience=2), c.StopOnNaN(), c.TimeLimit(9)]
    return [
        *writers,
        *stoppers,
        c.LiveBoard(),
        c.ProgressBar(),
        c.PythonLogger(),
        c.Replay([(2, "stop", None)]),
    ]


def values():
    oslo = zoneinfo.ZoneInfo("Europe/Oslo")
    table = pd.DataFrame({"n": pd.array([1, None], "Int64"), "o": [decimal.Decimal(1), None]})
    return [
        *(2**70, np.inf, 1j, b"\xff", float, {1}, frozenset([2]), {1: 2}, range(3), slice(4)),
        *(decimal.Decimal("1.10"), fractions.Fraction(1, 3), uuid.UUID(int=7), pathlib.Path("a")),
        *(collections.OrderedDict(a=1), dt.date(2020, 2, 29), dt.time(1, 2), dt.timedelta(3)),
        *(dt.datetime(2021, 1, 2, tzinfo=zone) for zone in (oslo, dt.UTC)),
        *(np.float32(0.5), np.array(["a"] * 100, object), np.random.RandomState(0), np.log1p),
        *(pd.NA, pd.NaT, pd.Timestamp(1, tz=oslo), pd.Timedelta(2), pd.Period("2020-03")),
        *(pd.Interval(0, 1), table, table.n, wb.Frame(table), wb.tensor([1.5])),
    ]


SAMPLES = {
    **{
        f"{package.__name__.removeprefix('workbench.')}.{name}": partial(
            fitted, getattr(package, name)
        )
        for package in (wb.preprocessing, wb.models)
        for name in package.__all__
    },
    "preprocessing.TextEmbedder": lambda: wb.preprocessing.TextEmbedder(n_components=2).fit(TABLE),
    "mlp-on-numbers": lambda: wb.models.MLPClassifier((4,)).partial_fit(NUMBERS, LABELS),
    "table-encoders": table_encoders,
    "text-encoder": text_encoder,
    "named-encoder": lambda: NamedEncoder("owner/model", "int8", wb.tensor([0.6, 0.8])),
    "scikit-learn": scikit_learn,
    "network": network,
    "layers": layers,
    "optimizers": optimizers,
    "generator": lambda: wb.Generator(7),
    "trainer-run": trainer_run,
    "rate-search": lambda: trainer().find_learning_rate(NUMBERS, VALUES, steps=20),
    "classification-run": partial(table_run, LABELS),
    "regression-run": partial(table_run, VALUES),
    "outcome": lambda: Outcome.of(trainer_run()),
    "schedules": schedules,
    "callbacks": callbacks,
    "values": values,
}


def _predictions(model):
    is_ours = not isinstance(model, BaseEstimator) or takes_any_table(model)
    rows = (TABLE if is_ours else NUMBERS)[SHOWN]
    if isinstance(model, preprocessing.LabelEncoder | preprocessing.LabelBinarizer):
        rows = LABELS[SHOWN]
    methods = ["predict", "transform"] + ["predict_proba"] * hasattr(model, "classes_")
    return {name: observe(getattr(model, name)(rows)) for name in methods if hasattr(model, name)}


def observe(value):
    """What a user would see of a value, as JSON."""
    match value:
        case None | bool() | int() | float() | str():
            return value
        case list() | tuple():
            return [observe(item) for item in value]
        case dict():
            return {str(key): observe(item) for key, item in value.items()}
        case wb.Run():
            seen = ("state", "history", "metrics", "notes", "interventions", "model")
            return {name: observe(getattr(value, name)) for name in seen}
        case wb.nn.Module():
            dtype = np.int64 if "Embedding" in type(value).__name__ else np.float32
            return observe(value.eval()(wb.tensor(NUMBERS[SHOWN].to_numpy(dtype))))
        case wb.Generator():
            return observe(copy.deepcopy(value).normal(size=3))
        case wb.schedules.Schedule():
            return [value(step, 10) for step in range(10)]
        case wb.Frame():
            return observe(value.to_pandas())
        case wb.Tensor():
            return observe(value.numpy())
        case pd.DataFrame():
            return observe(value.to_dict("list"))
        case np.ndarray() | np.generic() | pd.Series():
            return observe(value.tolist())
        case np.random.RandomState():
            return value.get_state()[1][:3].tolist()
        case _ if hasattr(value, "toarray"):
            return observe(value.toarray())
        case _ if hasattr(value, "predict") or hasattr(value, "transform"):
            return _predictions(value)
        case _ if dataclasses.is_dataclass(value) or isinstance(value, wb.callbacks.Callback):
            public = {name: item for name, item in vars(value).items() if not name.startswith("_")}
            return {"class": type(value).__name__} | observe(public)
    return str(value)


if __name__ == "__main__":
    (folder := SAVED / f"version-{FORMAT_VERSION}").mkdir(parents=True, exist_ok=True)
    for name, make in SAMPLES.items():
        if not (path := folder / f"{name}.wb").exists():
            sample = make()
            path.with_suffix(".json").write_text(json.dumps(observe(sample)) + "\n")
            wb.save(sample, path)
            print("added", path.name)
