"""What can be told about the course without running it."""

import re

import nbformat
import pytest

from tests.course.lessons import SYLLABUS, cells, every_lesson, exercises, read, text_of

MOST_BYTES = 300_000

LINK = re.compile(r"\]\((?!https?:)([^)#]+)[^)]*\)")
FENCED = re.compile(r"```.*?```", re.DOTALL)
NUMBER = re.compile(r"\d{1,3}(?:[,_]\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?(?:e-?\d+)?")
# Small whole numbers would be found in any output, so only decimals and thousands are traced.
FIGURE = re.compile(r"(?<![\w.])(?<!CC BY )(\d{1,3}(?:,\d{3})+|\d+\.(\d+))(%?)")


def prose(notebook):
    return FENCED.sub("", "\n".join(cell.source for cell in cells(notebook, "markdown")))


def syllabus():
    """The file names in the table of lessons, in order."""
    return re.findall(r"^\| \d+ \|.*?notebooks/([\w-]+\.ipynb)", SYLLABUS.read_text(), re.MULTILINE)


def is_picture(output):
    """A view is stored as no more than the line of text that it is displayed with."""
    data = output.get("data", {})
    has_image = "image/png" in data or "data:image/" in data.get("text/html", "")
    return output.output_type == "display_data" or has_image


def unsupported(sentences, evidence):
    """The figures in `sentences` that no number in `evidence` rounds to."""
    numbers = {float(number.replace(",", "")) for number in NUMBER.findall(evidence)}
    shares = {100 * number for number in numbers}
    return [
        digits + percent
        for digits, decimals, percent in FIGURE.findall(sentences)
        if not any(
            abs(number - float(digits.replace(",", ""))) <= 0.5001 * 10 ** -len(decimals)
            for number in (numbers | shares if percent else numbers)
        )
    ]


@every_lesson
def test_a_lesson_opens_with_its_title_and_goals(path):
    notebook = read(path)
    nbformat.validate(notebook)
    first = notebook.cells[0]
    assert first.cell_type == "markdown"
    assert re.match(r"# .+\n\n[^#]+\n\n## Goals\n\n(.+\n\n)?- .+\n(  .+\n)*- ", first.source)


@every_lesson
def test_a_lesson_closes_with_exercises(path):
    notebook = read(path)
    headings = re.findall(r"^## (.+)", prose(notebook), re.MULTILINE)
    assert headings[-1] == "Exercises"
    numbers = [exercise.number for exercise in exercises(notebook)]
    assert len(numbers) >= 3
    assert numbers == list(range(1, len(numbers) + 1))


@every_lesson
def test_a_lesson_has_a_figure_or_a_view(path):
    outputs = [output for cell in cells(read(path), "code") for output in cell.outputs]
    assert any(is_picture(output) for output in outputs)


@every_lesson
def test_the_links_of_a_lesson_lead_somewhere(path):
    notebook = read(path)
    links = set(LINK.findall(prose(notebook))) - set(syllabus())
    assert [link for link in links if not (path.parent / link).exists()] == []


@every_lesson
def test_a_lesson_ends_with_links_to_the_next_and_to_the_syllabus(path):
    following = syllabus()[syllabus().index(path.name) + 1 :][:1]
    links = LINK.findall(read(path).cells[-1].source)
    assert {*following, "../docs/course.md"} <= set(links)


@every_lesson
def test_no_cell_is_excused_from_nbval(path):
    for cell in cells(read(path), "code"):
        marks = " ".join([*cell.metadata.get("tags", []), cell.source])
        assert not re.search("nbval|pytest_validate|skip-execution|raises-exception", marks, re.I)


@every_lesson
def test_what_is_stored_is_one_clean_run(path):
    code = [cell for cell in cells(read(path), "code") if cell.source]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    for output in (output for cell in code for output in cell.outputs):
        assert output.output_type != "error"
        assert output.get("name") != "stderr"
        assert "application/vnd.jupyter.widget-view+json" not in output.get("data", {})
        assert not re.search(r"site-packages|/tmp/|/home/| at 0x", text_of(output))
    assert path.stat().st_size <= MOST_BYTES


@every_lesson
def test_the_figures_in_the_prose_come_from_the_lesson(path):
    notebook = read(path)
    code = cells(notebook, "code")
    evidence = [cell.source for cell in code]
    evidence += [text_of(output) for cell in code for output in cell.outputs]
    evidence += [f"{exercise.code}\n{exercise.printed}" for exercise in exercises(notebook)]
    assert unsupported(prose(notebook), "\n".join(evidence)) == []


@pytest.mark.parametrize(
    ("sentence", "stale"),
    [
        ("An AUC of 0.78 on 336,776 rows, of which 23.7% are late.", []),
        ("An AUC of 0.79 on 336,777 rows, of which 23.9% are late.", ["0.79", "336,777", "23.9%"]),
    ],
)
def test_a_stale_figure_is_noticed(sentence, stale):
    assert unsupported(sentence, "auc 0.781, shape (336776, 19), late 0.2371") == stale
