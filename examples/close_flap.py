"""A finger closes a carton's flap. First: snakemake --configfile examples/carton.yaml"""

import sys
import time

import mujoco
import numpy as np

import foldpress

SCENE = """<mujoco>
  <option integrator="discrete" timestep="0.0333" density="1.2" viscosity="1.8e-5"/>
  <worldbody>
    <geom name="table" type="plane" size="1 1 .1"/>
    <body name="finger" mocap="true" pos="0 0 1"><geom size=".004" friction=".2"/></body>
  </worldbody>
</mujoco>"""


def main(path: str = "results/sleeve/final.npz") -> list[float]:
    spec, sheet = mujoco.MjSpec.from_string(SCENE), foldpress.load_sheet(path)
    placed = foldpress.add_sheet(spec, sheet, support="table", press=["finger"], pos=(0, 0, 0.02))
    simulation = foldpress.Simulation(spec, placed)
    paper, flat = simulation.papers["paper"], 1000 * sheet.mesh.points
    body = (flat[:, 1] > 60) & (flat[:, 1] < 130)
    paper.grips.hold(body, paper.positions_m[body], force_n=5)  # a nest holds the carton still
    left, right, tip = (paper.vertex_at(*at) for at in ((64, 135), (104, 135), (71, 153)))
    hinge = paper.positions_m[[left, right]].mean(axis=0)
    outward, inward = np.array([0, 1, 0]), paper.positions_m[body].mean(axis=0) - hinge
    inward *= np.array([1, 0, 0]) / abs(inward[0])

    def push(degrees: float) -> float:
        """The finger rolls around the hinge and back. Gives the angle at which the flap rests."""
        for turn in np.radians([*np.linspace(-10, degrees, 45), *np.linspace(degrees, -10, 45)]):
            along, across = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
            simulation.data.mocap_pos[0] = hinge + (0.013 * along - 0.0045 * across) @ [
                outward,
                inward,
            ]
            simulation.step()
        flap = paper.positions_m[tip] - hinge
        return float(np.degrees(np.arctan2(flap @ inward, flap @ outward)))

    started, rests = time.process_time(), [push(90), push(172)]
    print(f"Closed to 90° it rests at {rests[0]:.0f}°, and closed to 172° at {rests[1]:.0f}°.")
    print(f"{simulation.data.time / (time.process_time() - started):.1f} times real time")
    return rests


if __name__ == "__main__":
    main(*sys.argv[1:])
