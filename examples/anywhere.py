"""The arm's fingertip creases a sheet that is told no line, wherever its flap has been laid.

Usage: python examples/anywhere.py [anywhere.mp4] [x_mm y_mm], the place to lay the corner on.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from arm import FRAME_S, LOAD_N, film, reach  # first, since it chooses how MuJoCo draws

# isort: split
import mujoco
import numpy as np

import foldpress

CORNER_MM = (100, 140)


def build() -> foldpress.Simulation:
    spec = mujoco.MjSpec.from_file(str(Path(__file__).with_name("arm.xml")))
    sheet = foldpress.make_sheet(*CORNER_MM, "copy", mesh="adaptive")
    checks = np.uint8(np.indices((14, 10)).sum(axis=0) % 2 * 70 + 120).repeat(8, 0).repeat(8, 1)
    placed = foldpress.add_sheet(spec, sheet, support="table", press=["tip"], back=checks)
    return foldpress.Simulation(spec, placed)


def fold_and_press(
    simulation: foldpress.Simulation, to_mm: list[float]
) -> Iterator[list[foldpress.Step]]:
    paper, corner, goal = (
        simulation.papers["paper"],
        np.divide(CORNER_MM, 1000),
        np.divide(to_mm, 1000),
    )
    middle, outward = (corner + goal) / 2, (corner - goal) / np.linalg.norm(corner - goal)
    along, flat = outward[::-1] * [1, -1], paper.positions_m
    depths = (flat[:, :2] - middle) @ outward
    base, edge = np.flatnonzero(depths < -0.016), np.flatnonzero(depths > 0.5 * depths.max())
    paper.grips.hold(base, flat[base])
    for turn in np.pi * np.sin(np.linspace(0, np.pi / 2, 75)) ** 2:  # grips carry the flap over
        arm = depths[edge] - 0.006 * np.sin(turn)
        level = flat[edge, :2] + np.outer(arm * np.cos(turn) - depths[edge], outward)
        paper.grips.hold(edge, np.column_stack([level, 0.001 + arm * np.sin(turn)]))
        yield simulation.step(FRAME_S)

    # Come down behind the crest of the loop, then run to both ends of the fold.
    stations = (paper.sheet.mesh.points - middle) @ along
    near = stations[np.abs((paper.sheet.mesh.points - middle) @ outward) < 0.002]
    target = simulation.data.geom("tip").xpos.copy()
    for station, frames in ((0, 15), (0, 60), (near.min() + 0.004, 50), (near.max() - 0.004, 100)):
        for left in range(frames, 0, -1):
            inset = np.clip(0.8 * (simulation.data.geom("tip").xpos[2] - 0.007), 0.005, 0.012)
            away = middle + station * along - inset * outward - target[:2]
            target[:2] += along * (away @ along) / left + outward * (away @ outward) / 3
            target[2] += 0.0015 * min(paper.touches[0].force_n[2] / LOAD_N - 1, 1)
            target[2] = max(target[2], 0.002)  # past the paper's edge, it is on the table
            reach(simulation, target)
            yield simulation.step(FRAME_S)

    paper.grips.release()
    for frame in range(60):
        target[2] += 0.002 * (frame < 25)
        reach(simulation, target)
        yield simulation.step(FRAME_S)


def main(video: str = "anywhere.mp4", x_mm: str = "33", y_mm: str = "52") -> None:
    simulation, to_mm = build(), [float(x_mm), float(y_mm)]
    film(simulation, fold_and_press(simulation, to_mm), video)
    paper = simulation.papers["paper"]
    verdict = foldpress.judge(paper.as_sheet(), [{"bring_mm": CORNER_MM, "to_mm": to_mm}])
    print(*paper.made_creases, *verdict.reasons or ["It is the fold that was wanted."], sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
