from xml.etree.ElementTree import fromstring

import pytest

from annotation.core.plots.bars import Bar, bars
from annotation.core.plots.drawing import Scale
from annotation.core.plots.heat_map import heat_map
from annotation.core.plots.lines import Series, lines


def shapes(drawing, tag):
    return fromstring(str(drawing)).findall(f".//{{*}}{tag}")


def test_bars_are_as_long_as_their_values_and_an_undefined_one_is_named():
    drawing = bars([Bar("a", 0.8), Bar("b", -0.4), Bar("c", None)], title="t", axis="x")
    right, left = (
        {name: float(rect.get(name)) for name in ("x", "width")} for rect in shapes(drawing, "rect")
    )
    assert right["width"] == pytest.approx(2 * left["width"], abs=0.1)
    assert left["x"] + left["width"] == pytest.approx(right["x"], abs=0.1)
    assert "undefined" in [text.text for text in shapes(drawing, "text")]


def test_a_missing_value_breaks_the_line():
    drawing = lines([Series("a", range(5), [0, 1, None, 1, 0])], title="t", x_axis="x", y_axis="y")
    assert [letter for letter in shapes(drawing, "path")[0].get("d") if letter.isalpha()] == list("MLML")


def test_only_filled_cells_link_and_labels_stay_text():
    label = '<script>"&'
    drawing = heat_map([label], ["x", "y", "z"], [[0, 3, None]], title=label, href=lambda r, c: f"/{r}/{c}")
    assert [link.get("href") for link in shapes(drawing, "a")] == ["/0/1"]
    assert label in [text.text for text in shapes(drawing, "text")]


def test_ticks_are_round_numbers():
    assert list(Scale(-0.1, 1, 0, 100).ticks().values()) == ["0", "0.2", "0.4", "0.6", "0.8", "1"]
