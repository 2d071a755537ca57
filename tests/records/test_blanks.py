import json

import ezdxf
import numpy as np
import pytest
import shapely
from scenes import ROOT, foldpress_in, write_config

import foldpress
from foldpress.origami.blank import flat_sheet

BOX = '<path d="M 0,0 H 100 V 60 H 0 Z"/>'


def drawing(folder, cut=BOX, crease='<path d="M 40,0 V 60"/>', more="", size=(100, 60)):
    (path := folder / "blank.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{size[0]}mm" height="{size[1]}mm" '
        f'viewBox="0 0 {size[0]} {size[1]}" fill="none" stroke-width=".2">'
        f'<g id="Cut_lines" stroke="red">{cut}</g><g id="crease" stroke="green">{crease}</g>'
        f"{more}</svg>"
    )
    return path


def made(path, **options):
    return foldpress.make_sheet(pattern=path, paper="carton", **options)


def scored_mm(sheet):
    return 1000 * sheet.mesh.sharp.hinge_lengths[sheet.scores].sum()


def covered(sheet):
    return shapely.union_all(shapely.polygons(1000 * sheet.mesh.points[sheet.mesh.triangles]))


def test_a_round_hole_and_a_slit_are_meshed(tmp_path):
    cut = BOX + '<circle cx="72" cy="30" r="17"/><path d="M 20,0 V 25"/>'
    sheet = made(drawing(tmp_path, cut, '<path d="M 40,0 V 60 M 0,40 H 40"/>'))
    mesh, (hole,) = sheet.mesh, covered(sheet).interiors
    assert mesh.areas.min() > 0 and 1e6 * mesh.areas.sum() == pytest.approx(covered(sheet).area)
    assert shapely.hausdorff_distance(hole, shapely.Point(72, 30).buffer(17, 256).exterior) < 0.2
    assert covered(sheet).exterior.length == pytest.approx(320 + 2 * 25, abs=1)
    assert scored_mm(sheet) == pytest.approx(60 + 40, abs=0.01)


def test_lines_that_miss_each_other_by_a_hair_are_joined(tmp_path):
    cut = '<path d="M 0,0 H 99.8 M 100,0.1 V 60.7 M 100,60 H 0 V 0.3"/>'
    crease = '<path d="M 40,0.8 V 60.6 M 40.2,0 V 60 M 0.3,30 H 39.7"/>'
    sheet = made(drawing(tmp_path, cut, crease, size=(100, 61)))
    assert len(flat_sheet(sheet.pattern).facets) == 3
    assert scored_mm(sheet) == pytest.approx(100, abs=1)


def test_bleed_and_text_are_left_out_with_a_notice_and_glue_is_found(tmp_path):
    more = '<g id="Bleed"><path stroke="black" d="M 0,5 H 100"/></g><text>Front</text>'
    more += '<rect class="glue" x="2" y="10" width="30" height="40" fill="grey"/>'
    with pytest.warns(UserWarning, match="left out text, 'Bleed'"):
        sheet = made(drawing(tmp_path, more=more))
    assert sheet.glue[:, 2].sum() == pytest.approx(30 * 40e-6)
    assert scored_mm(sheet) == pytest.approx(60)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"crease": '<path d="M 40,0 Q 60,30 40,60"/>'}, "from .* is curved"),
        ({"cut": '<path d="M 0,0 H 100 V 60 H 0 V 4"/>'}, r"not closed: a cut ends at \(0.0, "),
        ({"cut": BOX + '<path d="M 70,0 V 60"/>', "crease": '<path d="M 9,0 V 60 M 80,0 V 30"/>'},
         r"crease from \(80.0, 60.0\) mm .* outside the blank"),
    ],
)  # fmt: skip
def test_bad_geometry_is_refused_with_its_place(tmp_path, parts, message):
    with pytest.raises(foldpress.SettingsError, match=rf"blank\.svg: .*{message}"):
        made(drawing(tmp_path, **parts))


def test_all_four_kinds_of_file_give_the_same_blank(tmp_path):
    corners = [(0, 0), (100, 0), (100, 30), (40, 30), (40, 60), (0, 60)]
    sides = list(zip(corners, corners[1:] + corners[:1], strict=True))
    document = ezdxf.new(units=ezdxf.units.CM)
    document.blocks.new("outline").add_lwpolyline(np.divide(corners, 10), close=True)
    document.modelspace().add_blockref("outline", (5, 5), dxfattribs={"layer": "CUT"})
    document.modelspace().add_line((9, 5), (9, 8), dxfattribs={"layer": "CREASE"})
    document.saveas(tmp_path / "a.dxf")
    rows = [f"1 {a} {-b} {c} {-d}" for (a, b), (c, d) in sides] + ["3 40 0 40 -30"]
    (tmp_path / "a.cp").write_text("\n".join(rows))
    edges = [[k, (k + 1) % 6] for k in range(6)] + [[3, 6]]
    fold = {"vertices_coords": [*corners, (40, 0)], "edges_vertices": edges, "frame_unit": "mm"}
    (tmp_path / "a.fold").write_text(json.dumps(fold | {"edges_assignment": [*"BBBBBBV"]}))
    svg = drawing(
        tmp_path, '<path d="M 0,60 H 100 V 30 H 40 V 0 H 0 Z"/>', '<path d="M 40,30 v 30"/>'
    )
    for path in (svg, *tmp_path.glob("a.*")):
        sheet = made(path, width_mm=100)
        assert covered(sheet).symmetric_difference(shapely.Polygon(corners)).area < 0.01, path
        assert scored_mm(sheet) == pytest.approx(30)


@pytest.mark.parametrize("seed", range(12))
def test_any_star_is_covered_exactly(seed):
    random = np.random.default_rng(seed)
    turns = np.exp(2j * np.pi * (np.arange(14) + random.uniform(0, 0.7, 14)) / 14)
    corners = random.uniform(25, 90, 14) * turns + 90 + 90j
    outline = np.column_stack([corners.real, corners.imag])
    line = [(90, 85), 90 + 9 * random.normal(size=2)]
    sheet = foldpress.make_sheet(outline_mm=outline.tolist(), creases_mm=[line])
    assert covered(sheet).symmetric_difference(shapely.Polygon(outline)).area < 0.5
    assert 1e6 * sheet.mesh.areas.sum() == pytest.approx(shapely.Polygon(outline).area, rel=1e-4)
    assert len(sheet.mesh.points) - len(sheet.mesh.edges) + len(sheet.mesh.triangles) == 1


def test_plan_draws_the_blank_even_if_a_step_is_refused(tmp_path):
    sheet, paper = {"pattern": str(ROOT / "examples/tray.svg")}, {"preset": "carton"}
    write_config(tmp_path, sheet=sheet, paper=paper, folds=[{"to_deg": 120}], variants={"a": {}})
    output = foldpress_in(tmp_path, "plan", expect=2)
    assert "would pass the panel at" in output and (tmp_path / "results/_plans/a.png").exists()
