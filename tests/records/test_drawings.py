"""SVG drawings are read as they are drawn, and .cp files as their programs write them."""

import re

import numpy as np
import pytest
from scenes import ROOT, folded_sheet

from foldpress import SettingsError
from foldpress.config.reading import read_config
from foldpress.config.sections import Settings, SheetSize
from foldpress.pipeline.study import Study
from foldpress.records.pattern_files import read_pattern

PAGE = 'width="100mm" height="200mm" viewBox="0 0 100 200"'
VALLEY, OTHER = '<path d="M0 50H100" stroke="blue"/>', '<path d="M0 150H100" stroke="red"/>'


def read(path, content, **sheet):
    path.write_bytes(content)
    return Settings(**read_pattern(path, SheetSize(**sheet))[0])


def svg(lines, size=PAGE, border="M0 0H100V200H0z"):
    return f"""<?xml version="1.0"?>\r\n<svg xmlns="http://www.w3.org/2000/svg" {size}
      xmlns:ink="http://www.inkscape.org/namespaces/inkscape">
      <title>折り紙</title><path d="{border}" fill="none" stroke="black"/>{lines}</svg>"""


def drawing(folder, *parts, encoding="utf-8", **sheet):
    return read(folder / "drawn é.SVG", svg(*parts).encode(encoding), **sheet)


def creases(settings):
    """The middle of each crease in mm, and whether it is a valley."""
    found = folded_sheet(settings.sheet, settings.folds).creases
    return {(*(1000 * crease.ends.mean(axis=0)).round(1), crease.valley) for crease in found}


@pytest.mark.parametrize(
    "line",
    [
        '<line x1="0" y1="50" x2="100" y2="50" stroke="#0000FF"/>',
        '<line x1="0%" y1="25%" x2="100%" y2="25%" stroke="rgb(0 0 100%)"/>',
        '<g transform="translate(0 40)" style="stroke:blue"><polyline points="0,10 100,10"/></g>',
        '<g class="v"><path d="m0 50h100"/></g><style>.v path{stroke:#00f}</style>',
        '<style>#c{stroke:#2e3192} .m{stroke:red}</style><path id="c" class="m" d="M0 50H100"/>',
        '<g color="#246bfd"><path d="M0 50C0 50 70 50 100 50" stroke="currentColor"/></g>',
        '<path d="M0 50Q30 50 60 50A0 0 0 0 0 100 50" stroke="navy" stroke-dasharray="2 1"/>',
        '<use href="#a" y="30"/><defs><path id="a" d="M0 20H100" stroke="blue"/></defs>',
        '<path d="M-3 50H103" stroke="blue"/>',
        '<path d="M.5 50H99.5" stroke="blue"/>',
        VALLEY + '<text x="5" y="9" fill="red">fold here</text>',
        VALLEY + '<rect width="100" height="50" fill="pink"/>',
    ],
)
def test_one_valley_however_it_is_written(tmp_path, line):
    settings = drawing(tmp_path, line)
    assert creases(settings) == {(50, 150, True)}
    assert (settings.sheet.extent_mm, settings.folds[0].angle_deg) == ((100, 200), None)


@pytest.mark.parametrize(
    "hidden",
    [
        '<g visibility="hidden">{}</g>',
        '<g style="display:none">{}</g>',
        '<style>.off{{display:none}}</style><g class="off">{}</g>',
        '<g opacity="0">{}</g>',
        '<g stroke-width="0">{}</g>',
        '<g transform="translate(300)">{}</g>',
        *(
            f'<{kind} id="x">{{}}</{kind}>'
            for kind in ("defs", "marker", "symbol", "mask", "pattern")
        ),
        '<g clip-path="url(#c)">{}</g><clipPath id="c"><rect width="100" height="90"/></clipPath>',
        '<mask id="m"><rect width="100" height="200" fill="#fff"/><rect y="99" width="100" '
        'height="99"/></mask><g mask="url(#m)">{}</g>',
    ],
)
def test_a_line_that_is_not_drawn_is_not_folded(tmp_path, hidden):
    assert len(creases(drawing(tmp_path, VALLEY + OTHER))) == 2
    assert creases(drawing(tmp_path, VALLEY + hidden.format(OTHER))) == {(50, 150, True)}


def test_a_line_in_the_light_part_of_a_mask_is_folded(tmp_path):
    mask = '<mask id="m"><rect width="100" height="20" fill="white"/></mask>'
    line = '<path d="M0 10H100" stroke="blue" transform="translate(0 40)" mask="url(#m)"/>'
    assert creases(drawing(tmp_path, mask + line)) == {(50, 150, True)}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_any_encoding(tmp_path, encoding):
    assert creases(drawing(tmp_path, VALLEY, encoding=encoding)) == {(50, 150, True)}


@pytest.mark.parametrize(
    "size",
    ['width="20cm" height="20cm"', 'width="200mm"', 'height="7.874in" width="100%"'],
)
def test_a_drawing_gives_its_size_its_outline_and_its_angles(tmp_path, size):
    line = '<g opacity=".8"><path d="M25 50H75" stroke="blue" stroke-opacity="62.5%"/></g>'
    settings = drawing(tmp_path, line, f'{size} viewBox="0 0 100 100"', "M50 0L100 100H0z")
    assert np.array(sorted(settings.sheet.outline_mm)) == pytest.approx(
        np.array([(0, 0), (100, 200), (200, 0)]), abs=0.01
    )
    assert [move.angle_deg for move in settings.folds] == [90]


GUIDE = '<g ink:label="Guides"><path d="M0 0Q9 0 9 9" stroke="blue"/></g>'


@pytest.mark.parametrize(
    "lines",
    [
        {"valley": ["#0F0"], "ignore": ["guides"]},
        {"valley": "green", "ignore": "Guides"},
        {"valley": [".fold"], "mountain": ["lime"], "ignore": ["blue"]},
        {"unassigned": ["#first"], "ignore": ["guides"]},
    ],
)
def test_lines_are_assigned_by_colour_class_or_name(tmp_path, lines):
    fold = '<path id="first" class="thin fold" d="M0 50H100" stroke="#00ff00"/>'
    assert creases(drawing(tmp_path, fold + GUIDE, lines=lines)) == {(50, 150, True)}


STAR = '<path d="M0 50L100 150M0 150L100 50" stroke="{}"/><path d="M0 100H100{}" stroke="{}"/>'
SQUARE = "M0 50H100V150H0z"


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        (
            [VALLEY + '<path d="M0 9H50" stroke="gray"/>'],
            "#808080 line from (0, 9) to (50, 9) has no usual colour",
        ),
        ([VALLEY + '<path d="M0 9H100" stroke="lime"/>'], 'lines: {cut: ["#00ff00"]}'),
        ([VALLEY, PAGE, "M0 0H100V200H0V120M0 80V0"], "not closed: it has a gap at (0, 100"),
        ([VALLEY + OTHER, PAGE, "M0 0"], "has no outline"),
        (['<path d="M0 50Q50 90 100 50" stroke="red"/>'], "is curved"),
        ([VALLEY + '<rect y="9" width="100" height=".3" fill="red"/>'], "thin filled shape"),
        ([VALLEY + '<path d="M0 9H100" stroke="#000"/>'], "from (0, 9) to (100, 9) lies inside"),
        ([VALLEY, PAGE, "M0 0H100V200L50 120L0 200z"], "not a convex polygon"),
        ([VALLEY + '<path d="M9 170H50" stroke="red"/>', PAGE, SQUARE], "lies outside the sheet"),
        (['<path d="M0 50H100" stroke="red"'], "cannot be read as SVG"),
        ([""], "has 0 crease edges"),
        ([STAR.format("red", "", "blue"), PAGE, SQUARE], "at (50, 100) it needs a collapse"),
        ([STAR.format("blue", "M50 50V150", "red"), PAGE, SQUARE], "it needs a collapse"),
        (
            [
                '<path d="M50 0V100M0 50L50 100L100 50" stroke="red"/>'
                '<path d="M50 100V200" stroke="blue"/>'
            ],
            "needs a reverse fold",
        ),
    ],
    ids=range(14),
)
def test_a_drawing_that_cannot_be_used_is_explained(tmp_path, parts, words):
    with pytest.raises(SettingsError, match=rf"drawn é\.SVG.*{re.escape(words)}"):
        drawing(tmp_path, *parts)


def test_crossings_are_counted_before_they_are_made(tmp_path):
    ends = np.random.default_rng(0).uniform(1, 199, (600, 2))
    lines = "".join(f'<path d="M0 {a}L100 {b}" stroke="blue"/>' for a, b in ends)
    with pytest.raises(SettingsError, match="cross at more than 1,024 points"):
        drawing(tmp_path, lines)


def test_a_word_of_lines_that_fits_nothing_is_refused(tmp_path):
    (tmp_path / "a.svg").write_text(svg(VALLEY), encoding="utf-8")
    variant = {"folds": str(tmp_path / "a.svg"), "sheet": {"lines": {"ignore": ["notes"]}}}
    with pytest.raises(SettingsError, match=r"no line has the colour, \.class or name 'notes'"):
        Study(read_config(ROOT / "config.yaml"), {"variants": {"mine": variant}})


CP = """1 -200.0 -200.0 200.0 -200.0\r
1 200 -200 200 200\r
1\t200 200 -200 200\r
1 -200 200 -200 -200\r
4 -200 0 200 77\r
3 -200.0 -1.0E2 -2.4E-14 -100.0\r
3 0 -100 200 -100\r
2 -200 100 200 100\r
"""


def test_a_cp_file_has_y_downward_and_leaves_out_its_guides(tmp_path):
    settings = read(tmp_path / "a.CP", CP.encode("utf-8-sig"), width_mm=100)
    assert settings.sheet.extent_mm == (100, 100)
    assert creases(settings) == {(50, 75, True), (50, 25, False)}


@pytest.mark.parametrize(
    "row", ["3 0 0 1", "3 0 0 1 nan", "V 0 0 1 1", "2,5 0 0 1 1", "2.5 0 0 1 1"]
)
def test_a_bad_row_of_a_cp_file_is_named(tmp_path, row):
    with pytest.raises(SettingsError, match=r"a\.cp: line 9 needs five numbers"):
        read(tmp_path / "a.cp", (CP + row).encode())
