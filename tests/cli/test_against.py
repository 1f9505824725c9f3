import pytest

from workbench.cli import main


@pytest.fixture(autouse=True)
def _two_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.csv").write_text("x,gone\n" + "".join(f"{i},a\n" for i in range(101)))
    (tmp_path / "new.csv").write_text("x\n" + "".join(f"{i + 500}\n" for i in range(101)))


def test_drift_is_from_the_earlier_file(tmp_path, capsys):
    assert main(["report", "new.csv", "--against", "old.csv"]) == 0
    out = capsys.readouterr().out
    assert "The first table is old.csv and the second is new.csv." in out
    assert 'Only the first table has "gone".' in out
    assert "median from 50 to 550" in out
    assert "median from 50 to 550" in (tmp_path / "new-report.html").read_text(encoding="utf-8")


def test_findings_that_are_not_printed_are_counted(tmp_path, capsys):
    for name, value in (("old.csv", "1"), ("new.csv", "a")):
        (tmp_path / name).write_text("a,b,c,d,e,f,g\n" + ",".join(value * 7) + "\n")
    assert main(["report", "new.csv", "--against", "old.csv"]) == 0
    assert "and 2 more in the report" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["old.csv", "-o", "old.csv"], 'the report would overwrite the table "old.csv"'),
        (["none.csv"], 'cannot read "none.csv": no such file or directory'),
    ],
)
def test_a_mistake_is_one_line(capsys, arguments, message):
    assert main(["report", "new.csv", "--against", *arguments]) == 1
    assert capsys.readouterr().err == f"workbench: {message}\n"
