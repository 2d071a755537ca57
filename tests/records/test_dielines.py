"""One tray, drawn as many people would draw it, is the same tray or is refused with the reason."""

import json
import re
import warnings

import ezdxf
import numpy as np
import pytest
import shapely
from scenes import ROOT

import foldpress
from foldpress import SettingsError
from foldpress.config.reading import read_config
from foldpress.origami.blank import flat_sheet
from foldpress.pipeline.study import Study
from foldpress.records.line_names import kind_in

CORNERS = [(20, 0), (100, 0), (100, 20), (120, 20), (120, 70), (100, 70), (100, 90), (20, 90)]
CORNERS += [(20, 70), (0, 70), (0, 20), (20, 20)]
FLOOR = [(20, 20), (100, 20), (100, 70), (20, 70)]
SCORES = list(zip(FLOOR, FLOOR[1:] + FLOOR[:1], strict=True))
TRAY = {"size": (120, 90), "area": 9200, "panels": 5, "scored": 260}
PAGE = 'width="120mm" height="90mm" viewBox="0 0 120 90"'
WINDOW = '<rect x="40" y="30" width="30" height="20"/>'


def outline(more=""):
    return f'<polygon points="{" ".join(f"{x},{y}" for x, y in CORNERS)}" {more}/>'


def lines(pairs=SCORES, more=""):
    return "".join(f'<path d="M{a} {b}L{c} {d}" {more}/>' for (a, b), (c, d) in pairs)


def group(name, colour, *content):
    return f'<g id="{name}" stroke="{colour}">{"".join(content)}</g>'


def pieces(pairs, dash, gap, phase=0):
    for start, end in np.array(pairs, dtype=float):
        length = np.linalg.norm(end - start)
        for at in np.arange(-phase, length, dash + gap):
            shares = np.clip([at, at + dash], 0, length) / length
            if shares[1] > shares[0]:
                yield [tuple((start + share * (end - start)).round(3)) for share in shares]


CUT, CREASE = group("cut", "black", outline()), group("crease", "green", lines())
THREE = group("crease", "green", lines(SCORES[1:]))
FRAME = '<rect x="-9" y="-9" width="140" height="110" stroke="black"/>'
DASHED = 'stroke-dasharray="3 2"'


def svg(folder, content, page=PAGE):
    (path := folder / "tray.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" {page} fill="none">{content}</svg>'
    )
    return path


def dxf(folder, change=None, *, unit=4, mm=1, scores=None, form="asc"):
    document = ezdxf.new(setup=["linetypes"], units=unit)
    space = document.modelspace()
    space.add_lwpolyline(np.divide(CORNERS, mm), close=True)
    for ends in np.divide(SCORES, mm):
        space.add_line(*ends, dxfattribs=scores or {"layer": "Crease"})
    if change:
        change(document, space)
    document.saveas(path := folder / "tray.dxf", fmt=form)
    return path


def read(path, **options):
    """What the blank measures in mm, and the notice."""
    with warnings.catch_warnings(record=True) as notices:
        warnings.simplefilter("always")
        sheet = foldpress.make_sheet(pattern=path, paper="carton", **options)
    blank = flat_sheet(sheet.pattern)
    measured = {
        "size": tuple((1000 * np.ptp(blank.outline, axis=0)).round(1)),
        "area": round(1e6 * blank.paper.area),
        "panels": len(blank.facets),
        "scored": round(1000 * shapely.multilinestrings(blank.scores).length),
    }
    return measured, " ".join(str(one.message) for one in notices), blank


SAME_TRAY = {
    "named": CUT + CREASE,
    "red and blue": group("a", "red", outline()) + group("b", "blue", lines()),
    "blue and red": group("a", "blue", outline()) + group("b", "red", lines()),
    "red and black": group("a", "red", outline()) + group("b", "black", lines()),
    "grey creases": group("a", "black", outline()) + group("b", "#999", lines()),
    "in a product's group": group("Folding_Box", "black", outline(), group("b", "green", lines())),
    "in one artboard": group("Artboard", "black", outline(), group("b", "green", lines())),
    "in one group of both": group("Cut_and_Crease", "red", outline(), group("b", "blue", lines())),
    "dashed": group("a", "black", outline(), lines(more=DASHED)),
    "dashed on the cut's layer": group("cut", "red", outline(), lines(more=DASHED)),
    "dashed in a red outline": group("a", "red", outline())
    + group("b", "#000", lines(more=DASHED)),
    "a dashed cut": group("cut", "black", outline(DASHED)) + group("fold", "black", lines()),
    "dashes with no gaps": group("a", "black", outline('stroke-dasharray="4 0"')) + CREASE,
    "pieces": group("a", "black", outline(), lines(pieces(SCORES, 3, 2))),
    "pieces out of phase": group("a", "black", outline(), lines(pieces(SCORES, 4, 3, 5))),
    "dots": group("a", "black", outline(), lines(pieces(SCORES, 0.6, 2.5))),
    "dashes and dots": group(
        "a", "black", outline(), lines(pieces(SCORES, 5, 5)), lines(pieces(SCORES, 1, 9, 3))
    ),
    "named pieces": CUT + group("crease", "green", lines(pieces(SCORES, 6, 6, 2))),
    "one line of pieces": CUT + THREE + group("a", "black", lines(pieces(SCORES[:1], 5, 3))),
    "a stray colour of a score": CUT + THREE + group("a", "green", lines(SCORES[:1])),
    **{
        name: CUT + THREE + group(name, "black", lines(SCORES[:1]))
        for name in ("Perforation", "Kiss_x20_Cut", "partial-cut", "CutCrease", "Half cut 2")
    },
    "a filled outline": group("a", "black", outline('fill="white"')) + CREASE,
    "an open, filled outline": CREASE
    + group("a", "black", lines(zip(CORNERS, np.roll(CORNERS, 1, 0), strict=True), 'fill="#fff"')),
    "artwork": CUT + CREASE + WINDOW.replace("/>", ' fill="navy"/>'),
    "outlined text": CUT + CREASE + f'<path fill="#000" d="{"M30 30q1-2 2 0t-2 0z" * 300}"/>',
    "a bar code": CUT + CREASE + '<path fill="#000" d="M30 30h.1v12h-.1zM31 30h.2v12h-.2z"/>',
    "a frame": CUT + CREASE + FRAME,
    "a frame around colours": FRAME + group("a", "red", outline()) + group("b", "blue", lines()),
    "a bleed": group("a", "black", outline()) + CREASE + FRAME.replace("black", "lime"),
    "a legend": CUT + CREASE + group("Legend", "green", '<path id="fold" d="M2 5h9"/>'),
    "engraving": CUT + CREASE + group("Engrave", "black", WINDOW),
    "yellow creases": group("a", "black", outline()) + group("b", "yellow", lines()),
    "a red perforation": CUT
    + group("Crease", "blue", lines(SCORES[1:]))
    + group("Perf", "red", lines(SCORES[:1])),
    "nicks": CREASE
    + group(
        "cut",
        "black",
        lines(pieces(list(zip(CORNERS, np.roll(CORNERS, -1, 0), strict=True)), 22, 0.3)),
    ),
    "a tight clip": '<clipPath id="c"><rect x=".1" width="119.8" height="90"/></clipPath>'
    + f'<g clip-path="url(#c)">{CUT}{CREASE}</g>',
    "wide colours": group("a", "#000 icc-color(cmyk, 0, 0, 0, 1)", outline()) + CREASE,
    "dimensions": CUT + CREASE + '<path d="M0 2H15M0 0V4" stroke="orange"/>',
    "a copy beside the page": CUT + CREASE + f'<g transform="translate(300)">{CUT}{CREASE}</g>',
    "half beyond the page": f'<g transform="translate(70)">{CUT}{CREASE}</g>',
}


@pytest.mark.parametrize("name", SAME_TRAY)
def test_an_svg_gives_the_tray(tmp_path, name):
    measured, _, blank = read(svg(tmp_path, SAME_TRAY[name]))
    assert measured == TRAY and not len(blank.slits)
    assert all(crease.valley for crease in blank.creases)


def _logo(document, space):
    image = document.add_image_def("logo.png", (100, 60))
    space.add_image(image, (40, 30), (30, 20))
    space.add_wipeout([(30, 25), (35, 60)])
    space.add_hatch().paths.add_polyline_path([(75, 30), (90, 30), (90, 50)])


def _unplotted(document, space):
    document.layers.add("Layout").dxf.plot = 0
    for layer, radius in (("Layout", 5), ("Defpoints", 9)):
        space.add_circle((60, 45), radius, dxfattribs={"layer": layer})


def _straight_spline(document, space):
    space.delete_entity(space.query("LINE")[0])
    space.add_open_spline([(20, 20), (30, 20), (45, 20), (80, 20), (100, 20)], dxfattribs=CREASED)


def _in_blocks(document, space):
    document.layers.add("Parts").off()
    block = document.blocks.new("crease")
    for line in space.query("LINE"):
        line.dxf.layer = "Lines"
        space.move_to_layout(line, block)
    space.add_blockref("crease", (0, 0), dxfattribs={"layer": "Parts"})


CREASED = {"layer": "Crease"}
SAME_DXF = {
    "binary": {"form": "bin"},
    "dashed": {"scores": {"linetype": "DASHED"}},
    "an undefined line type": {"scores": {"linetype": "Pointillé"}},
    "a dashed layer": {
        "scores": {"layer": "7"},
        "change": lambda document, _: document.layers.add("7", linetype="DASHDOT"),
    },
    "a kiss cut": {"scores": {"layer": "KISS CUT"}},
    "a logo": {"change": _logo},
    "layers that are not plotted": {"change": _unplotted},
    "a straight spline": {"change": _straight_spline},
    "a block": {"change": _in_blocks},
}


@pytest.mark.parametrize("name", SAME_DXF)
def test_a_dxf_gives_the_tray(tmp_path, name):
    assert read(dxf(tmp_path, **SAME_DXF[name]))[0] == TRAY


def test_decimal_commas_are_read_and_other_bad_numbers_are_refused(tmp_path):
    path = dxf(tmp_path, unit=1, mm=25.4)
    text = path.read_text()
    path.write_text(re.sub(r"(?m)^(-?\d+)\.(\d+)$", r"\1,\2", text))
    assert read(path)[0] == TRAY
    path.write_text(text.replace(repr(120 / 25.4), "4.7 in", 1))
    with pytest.raises(SettingsError, match=r'invalid floating point value "4\.7in" near line'):
        read(path)


def test_copies_of_a_block_are_counted_before_they_are_made(tmp_path):
    def nested(document, space):
        document.blocks.new("inner")
        document.blocks.new("outer").add_blockref("inner", (0, 0)).grid((90, 90), (1, 1))
        space.add_blockref("outer", (0, 0)).grid((90, 90), (1, 1))

    with pytest.raises(SettingsError, match="has 65,618,105 entities"):
        read(dxf(tmp_path, nested))


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *((name, "B") for name in ("CutContour", "Die-cut lines", ".cut2", "Layer 1 - OUTLINE")),
        *((name, "U") for name in ("Creases_1_", "1/4 x 1/4 Cut-Crease", "perf", "fold lines")),
        *((name, "M") for name in ("Reverse_Crease", "mountain-folds", "Score (reversed)")),
        *((name, "X") for name in ("Bleed_3mm", "Safe area", "text outlines", "DIMS")),
        *((name, None) for name in ("Folding_Carton", "Safety_Box", "Tri-fold", "Dieline", "0")),
        ("Glue area", "G"),
    ],
)
def test_what_a_name_says(name, kind):
    assert kind_in(name) == kind


def test_a_reverse_crease_is_a_mountain(tmp_path):
    blank = read(svg(tmp_path, CUT + THREE + group("Reverse_Crease", "tan", lines(SCORES[:1]))))[2]
    assert [one.ends[:, 1].tolist() for one in blank.creases if not one.valley] == [[0.07, 0.07]]


def test_slots_in_a_row_stay_cuts(tmp_path):
    along = lines(pieces([((35, 20), (85, 20))], 10, 10))
    apart = lines(pieces([((25, 45), (95, 45))], 10, 20))
    measured, _, blank = read(svg(tmp_path, CUT + CREASE + group("a", "black", along, apart)))
    assert len(blank.slits) == 6 and measured == TRAY | {"scored": 230}


SHORT = THREE + group("score", "green", lines([((21.5, 20), (98.5, 20))]))
OPEN = group("cut", "black", outline().replace("polygon", "polyline").replace('" /', ' 20,2" /'))


@pytest.mark.parametrize(
    ("content", "words", "setting"),
    [
        (CUT + SHORT, r"score from \(21.5, 70.0\) mm .* parts no two.* 1.5 mm", {"join_mm": 2}),
        (OPEN + CREASE, r"not closed: a cut ends at \(20.0, .* 2.0 mm", {"join_mm": 2.5}),
        (OPEN + CREASE + FRAME, r"not closed: it ends at .* 2.0 mm", {"join_mm": 2.5}),
        (
            CUT + CREASE + group("line_7", "black", lines([((60, 0), (60, 90))])),
            r"crease .* (outside|part from) the blank",
            {"lines": {"ignore": "line_7"}},
        ),
        (
            group("a", "black", outline()) + group("b", "black", lines()),
            "has no creases, and its cuts part it into 5 pieces",
            None,
        ),
        (
            CUT + CREASE + group("Spot_UV", "black", WINDOW),
            "has a name that does not say what it is",
            {"lines": {"ignore": "Spot_UV"}},
        ),
        (
            CUT + CREASE + group("inner", "gray", WINDOW.replace("/>", f" {DASHED}/>")),
            r"turns a corner at \(40.0, ",
            {"lines": {"ignore": "inner"}},
        ),
        (
            group("cut", "red", outline()) + CREASE + group("0", "black", WINDOW),
            r"black #000000 line from \(40, 30\)",
            {"lines": {"ignore": "0"}},
        ),
        (
            CUT + CREASE + group("window", "black", WINDOW, '<path id="fold" d="M45 35v9"/>'),
            r"crease from \(45.0, .* lies in a hole",
            None,
        ),
        (CREASE, "has no outline", None),
    ],
    ids=range(10),
)  # fmt: skip
def test_a_doubtful_reading_is_refused_with_the_setting_that_decides(
    tmp_path, content, words, setting
):
    with pytest.raises(SettingsError, match=rf"tray\.svg: .*{words}") as refusal:
        read(path := svg(tmp_path, content))
    assert f"sheet.{next(iter(setting or ['lines']))}" in str(refusal.value)
    if setting:
        assert read(path, **setting)[0] == TRAY


def test_the_notice_says_how_much_was_left_out_and_where(tmp_path):
    measured, notice, _ = read(svg(tmp_path, CUT + THREE + group("a", "black", lines(SCORES[:1]))))
    assert measured["area"] == 9200 - 1600
    assert "1,600 mm² in it (120 mm of lines between (20.0, 70.0) mm and (100.0, 90.0)" in notice


def test_a_typed_score_that_parts_nothing_is_not_passed_over():
    sheet = {"width_mm": 90, "height_mm": 40, "scores_mm": [[30, 0, 30, 40, 0], [60, 2, 60, 40, 0]]}
    variant = {"sheet": sheet, "paper": {"preset": "carton"}, "folds": [{"to_deg": 90}]}
    with pytest.raises(
        SettingsError, match=r"folds\[0\]: .*\(60.0, 2.0\) mm.* parts no two panels"
    ):
        Study(read_config(ROOT / "config.yaml"), {"variants": {"a": variant}})


@pytest.mark.parametrize(
    ("unit", "mm"),
    [
        ("mm", 1),
        ("cm", 10),
        ("Q", 0.25),
        ("in", 25.4),
        ("pt", 25.4 / 72),
        ("pc", 25.4 / 6),
        (" MM", 1),
    ],
)
def test_every_real_unit_of_svg(tmp_path, unit, mm):
    page = f'width="{120 / mm}{unit}" height="{90 / mm}{unit}" viewBox="0 0 120 90"'
    assert read(svg(tmp_path, CUT + CREASE, page))[:2] == (TRAY, "")


def test_real_units_on_the_elements_alone(tmp_path):
    content = '<rect width="4in" height="6cm" stroke="black"/>'
    content += '<line x1="1in" x2="1in" y2="60mm" stroke="blue"/>'
    assert read(svg(tmp_path, content, ""))[0]["size"] == (101.6, 60)


INCH, FOOT = 25.4, 1_200_000 / 3937
DXF_MM = [INCH, 12 * INCH, 63360 * INCH, 1, 10, 1e3, 1e6, INCH / 1e6, INCH / 1e3, 36 * INCH, 1e-7]
DXF_MM += [1e-6, 1e-3, 100, 1e4, 1e5, 1e12, 1.495978707e14, 9.4607304725808e18, 3.0856775814914e19]
DXF_MM += [FOOT, FOOT / 12, 3 * FOOT, 5280 * FOOT]


@pytest.mark.parametrize(
    ("unit", "mm"), list(enumerate(DXF_MM, 1))[:16] + list(enumerate(DXF_MM, 1))[20:]
)
def test_every_unit_of_dxf(tmp_path, unit, mm):
    assert read(dxf(tmp_path, unit=unit, mm=mm))[:2] == (TRAY, "")


def test_a_size_that_is_not_stated_gets_a_notice(tmp_path):
    assert "no unit, so it is taken to be 120 × 90 mm" in read(dxf(tmp_path, unit=0))[1]
    measured, notice, _ = read(svg(tmp_path, CUT + CREASE, 'width="120px" viewBox="0 0 120 90"'))
    assert measured["size"] == (180, 135) and "it would be 31.75 × 23.81 mm" in notice


@pytest.mark.parametrize("side", ["width_mm", "height_mm"])
def test_a_size_that_is_given_is_that_of_the_blank(tmp_path, side):
    wanted = {"width_mm": (180, 135), "height_mm": (293.3, 220)}[side]
    given = {side: {"width_mm": 180, "height_mm": 220}[side]}
    assert read(dxf(tmp_path, unit=6), **given)[0]["size"] == wanted
    for page in ('viewBox="0 0 120 90"', PAGE):
        assert read(svg(tmp_path, CUT + CREASE + FRAME, page), **given)[0]["size"] == wanted


def test_dashes_are_joined_at_the_size_that_is_given(tmp_path):
    content = group("a", "black", outline(), lines(pieces(SCORES, 3, 2)))
    assert read(svg(tmp_path, content, PAGE.replace("mm", "cm")), width_mm=120)[0] == TRAY


def test_a_config_scales_a_pattern_only_if_it_gives_a_size(tmp_path):
    pattern = {"pattern": str(svg(tmp_path, CUT + CREASE))}
    variants = {"own": {"sheet": pattern}, "wide": {"sheet": pattern | {"width_mm": 180}}}
    user = {"sheet": {"width_mm": 180, "height_mm": 220}, "variants": variants}
    study = Study(read_config(ROOT / "config.yaml"), user, checked=False)
    assert [study.settings[name].sheet.extent_mm for name in variants] == [(120, 90), (180, 135)]
    assert study.notices(variants) == [
        "tray.svg: is scaled from 120 × 90 mm to 180 × 135 mm, to fit width_mm"
    ]


@pytest.mark.parametrize("sense", "VM")
def test_a_fold_angle_of_zero_is_zero_and_keeps_its_sense(tmp_path, sense):
    content = {
        "vertices_coords": [[0, 0], [9, 0], [9, 6], [0, 6]],
        "edges_vertices": [[0, 1], [1, 2], [2, 3], [3, 0], [0, 2]],
        "edges_assignment": [*"BBBB", sense],
        "edges_foldAngle": [0] * 5,
    }
    (tmp_path / "a.fold").write_text(json.dumps(content))
    (crease,) = read(tmp_path / "a.fold")[2].creases
    assert (crease.angle, crease.valley) == (0, sense == "V")
