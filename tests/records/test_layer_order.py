"""Exported layer orders, checked from the FOLD file alone against Justin's conditions."""

import json
from itertools import combinations, permutations

import numpy as np
import pytest
from matplotlib.path import Path as Outline
from scenes import ROOT

from foldpress.config.reading import read_config
from foldpress.config.sections import Settings
from foldpress.pipeline.geometry import motions
from foldpress.records.exchange import write_moves


def faults(frame):
    """Beside each folded edge, the layers are in one order, and those inside it stay inside."""
    points, faces = np.array(frame["vertices_coords"]), frame["faces_vertices"]
    outlines = [Outline(points[face]) for face in faces]
    ups = [
        np.sum(x * np.roll(y, -1) - y * np.roll(x, -1)) > 0 for x, y in (points[f].T for f in faces)
    ]
    above = {(f, g) if (s > 0) == ups[g] else (g, f) for f, g, s in frame["faceOrders"]}
    edges = {}
    for index, face in enumerate(faces):
        for ends in zip(face, face[1:] + face[:1], strict=True):
            edges.setdefault(tuple(sorted(ends)), []).append(index)
    joins = [(points[list(ends)], pair) for ends, pair in edges.items() if len(pair) == 2]

    def covering(point):
        return {index for index, outline in enumerate(outlines) if outline.contains_point(point)}

    def through(point):
        return [
            p
            for e, p in joins
            if np.linalg.norm(e - point, axis=1).sum() < np.linalg.norm(e[1] - e[0]) + 1e-5
        ]

    for (a, b), pair in joins:
        if ups[pair[0]] == ups[pair[1]] or np.linalg.norm(b - a) < 5:
            continue
        across = 0.01 * (b - a)[::-1] * [1, -1] / np.linalg.norm(b - a)
        for point in (a + share * (b - a) for share in (0.23, 0.52, 0.81)):
            own, beyond = sorted(
                map(covering, (point + across, point - across)),
                key=lambda found: pair[0] not in found,
            )
            if any(((f, g) in above) == ((g, f) in above) for f, g in combinations(own, 2)):
                yield "no order"
            heights = {f: sum((f, g) in above for g in own) for f in own}
            if len(set(heights.values())) < len(own):
                yield "a cycle"
            inside = {h for h in own for f, g in permutations(pair) if {(f, h), (h, g)} <= above}
            if inside & beyond or any(len(inside & set(other)) == 1 for other in through(point)):
                yield "a layer passes through a fold"


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    values = read_config(ROOT / "examples/crane.yaml")["variants"]["crane"]
    settings, path = Settings(**values), tmp_path_factory.mktemp("crane") / "moves.fold"
    write_moves(path, motions(settings.sheet, settings.folds[:-2]))  # flat, with its wings shut
    return json.loads(path.read_text())["file_frames"]


def test_no_layer_of_the_crane_passes_through_another(frames):
    assert len(frames) == 11 and len(frames[-1]["faceOrders"]) > 300
    assert [sorted(set(faults(frame))) for frame in frames] == [[]] * 11


def test_a_layer_in_the_wrong_place_is_found(frames):
    frame = frames[3]
    flipped = [
        [[f, g, -s if face in (f, g) else s] for f, g, s in frame["faceOrders"]]
        for face in range(8)
    ]
    found = [set(faults(frame | {"faceOrders": orders})) for orders in flipped]
    assert {"a cycle", "a layer passes through a fold"} & set.union(*found) and sum(
        map(bool, found)
    ) > 4
