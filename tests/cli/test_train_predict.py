import pandas as pd
import pytest

import workbench as wb
from workbench.cli import main


@pytest.fixture(autouse=True)
def _with_a_table(tmp_path, monkeypatch, penguins):
    monkeypatch.chdir(tmp_path)
    penguins.write("t.csv")


def test_train_then_predict_equals_the_library(penguins, capsys):
    options = ["--exclude", "island", "--time", "year", "--report", "r.html"]
    assert main(["train", "t.csv", "--target", "species", "-o", "m.wb", *options]) == 0
    run = wb.train("t.csv", "species", exclude="island", split=wb.split.by_time("year"))
    assert f"Accuracy {run.metrics['accuracy']:.3f} (" in capsys.readouterr().out
    assert main(["predict", "m.wb", "t.csv", "-o", "out.csv", "--keep", "year"]) == 0
    written = pd.read_csv("out.csv", float_precision="round_trip")
    assert list(written) == ["predicted", "P(Adelie)", "P(Chinstrap)", "P(Gentoo)", "year"]
    assert written.predicted.tolist() == run.model.predict(penguins).tolist()
    assert written.iloc[:, 1:4].to_numpy().tolist() == run.model.predict_proba(penguins).tolist()


def test_codes_stay_text_in_a_new_file_and_labels_are_no_formulas(tmp_path):
    (tmp_path / "zips.csv").write_text("zip,y\n" + "00731,a\n10458,=1+1\n" * 100)
    (tmp_path / "new.csv").write_text("zip\n10458\n")
    wb.save(wb.train("zips.csv", "y"), "run.wb")
    for flags, label in ([], "'=1+1"), (["--verbatim"], "=1+1"):
        assert main(["predict", "run.wb", "new.csv", *flags]) == 0
        assert pd.read_csv("new-predictions.csv").predicted.tolist() == [label]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train t.csv --target specie -o x.wb", 'no column "specie"; did you mean "species"?'),
        ("train t.csv --target sex -o t.csv", 'the model would overwrite the table "t.csv"'),
        ("train t.csv --target sex -o no/x.wb", "its folder does not exist"),
        ("train t.csv --target sex -o x.wb --model svm", 'not "svm"'),
        ("train t.csv --target sex -o x.wb --holdout 20", "must be a share between 0 and 1"),
        ("predict m.wb few.csv", 'no column "island"'),
        ("predict m.wb t.csv -o m.wb", 'the predictions would overwrite the model "m.wb"'),
        ("predict t.csv m.wb", '"t.csv"'),
        ("predict list.wb t.csv", "holds a list, not a model from wb.train"),
    ],
)
def test_a_mistake_is_one_line(penguins, capsys, command, message):
    wb.save(wb.train(penguins, "sex", epochs=1).model, "m.wb")
    wb.save([], "list.wb")
    penguins.drop("island").write("few.csv")
    assert main(command.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
