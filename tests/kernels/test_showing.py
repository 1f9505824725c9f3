import io
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image, ImageSequence

import workbench as wb
from tests.kernels import simulations
from workbench import kernels as wk


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_the_view_shows_each_stage_and_what_ran():
    energy = wk.kernel(simulations.energy)
    assert "Call it" in Page(energy._repr_html_()).text
    energy(*simulations.bodies(3))
    assert "Backward" not in Page(energy._repr_html_()).text
    energy.gradients(*simulations.bodies(3))
    found, text = energy.explain(), Page(energy._repr_html_()).text
    assert len(found.stages) == 8
    for part in (*found.stages.values(), found.backward[-2000:-1], found.forward[-2000:-1]):
        assert part in text
    assert "total += mass[i] * mass[j]" in text
    assert "Backward in parallel, SIMD across iterations, summing d_x" in text
    assert "not compiled" not in text
    assert (
        "not compiled"
        in wk.kernel(simulations.energy).explain(*simulations.bodies(3))._repr_html_()
    )


def test_text_in_a_kernel_stays_text():
    @wk.kernel
    def sly(x: int):
        print("</pre><script>alert(1)</script>", x)  # <img src=x> $a$

    found = sly.explain(1)
    page = Page(found._repr_html_())
    assert page.tags.isdisjoint({"script", "img"})
    assert "<script>alert(1)</script>" in page.text
    assert "script" not in found.forward


def test_an_animation_draws_each_frame_as_it_was_given(tmp_path):
    points = wk.field([[0.1, 0.1], [np.nan, 0], [5, 5]], wk.vec2)

    def frames():
        for _ in range(3):
            yield points
            points.numpy()[0] += [0.4, 0.2]

    film = wk.animate(frames(), extent=((0, 1), (0, 1)), size=101, rate=10, groups=[1, 0, 0])
    film.save(tmp_path / "film.gif")
    with Image.open(io.BytesIO((tmp_path / "film.gif").read_bytes())) as gif:
        drawn = [np.array(frame.convert("RGBA")) for frame in ImageSequence.Iterator(gif)]
        assert gif.info["duration"] == 100
    for picture, place in zip(drawn, [(90, 10), (70, 50), (50, 90)], strict=True):
        np.testing.assert_allclose(np.argwhere(picture[..., 3]), [place] * 4, atol=1)
        assert picture[picture[..., 3] > 0].tolist() == [[230, 159, 0, 255]] * 4
    assert film._repr_html_().count("data:image/gif") == 2


@pytest.mark.parametrize(
    ("frames", "options", "message"),
    [
        ([], {}, "at least one frame"),
        ([[1, 2]], {}, "a row of x and y"),
        ([[[0, 0]], [[0, 0], [1, 1]]], {}, "as many points"),
        ([[[0, 0]]], {"extent": (0, 1)}, "extent must be"),
        ([[[0, 0]]], {"groups": [0, 1]}, "groups needs"),
    ],
)
def test_an_animation_checks_what_it_is_given(frames, options, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wk.animate(frames, **options)
