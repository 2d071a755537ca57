"""Whether a run made good folds, and if not, why not."""

import math
from collections.abc import Iterator
from typing import Any

_CONTACT_FAULTS = {
    "steps_intersecting": "layers passed through each other",
    "steps_reversed": "the flap was under the base",
    "steps_tool_through": "the tool was past the paper's mid-surface",
    "steps_table_through": "the table was past the paper's mid-surface",
}


def judge(folds: list[dict[str, Any]], limits: dict[str, float], thickness_mm: float) -> list[str]:
    """A sentence for each limit of the `verdict` section that a fold's metrics miss."""
    return [
        f"Fold {number}: {failure}." if len(folds) > 1 else f"{failure[0].upper()}{failure[1:]}."
        for number, fold in enumerate(folds, 1)
        for failure in _failures(fold, limits, thickness_mm)
    ]


def _failures(fold: dict[str, Any], limits: dict[str, float], thickness: float) -> Iterator[str]:
    after = fold["after_release"]
    if fold["stall"]:
        yield fold["stall"]
    least = limits["min_angle_deg" if fold["layers"] == 1 else "min_layered_angle_deg"]
    # A crease that is set to spring back lifts its flap, which then sags and covers less ground.
    turn, reach = math.radians(fold["spring_back_deg"]), fold["reach_mm"]
    limits = limits | {
        "max_bulge_mm": limits["max_bulge_mm"] + reach * math.sin(min(turn, math.pi / 2)) / 4,
        "max_misplacement_mm": limits["max_misplacement_mm"] + reach * (1 - math.cos(turn)),
    }
    angle, bulge = fold["worst_angle_deg"], fold["worst_bulge_mm"]
    if not angle >= (wanted := least - fold["spring_back_deg"]):
        yield f"the fold angle is {angle:z.1f}° at its worst, under {wanted:g}°"
    elif angle > 360 - least:
        yield f"the fold angle is {angle:.1f}° at its worst, so the flap points through the base"
    if not bulge <= limits["max_bulge_mm"]:
        yield f"the flap bulges {bulge:.3f} mm at its worst, over {limits['max_bulge_mm']:.3g} mm"
    if fold["memories"] < fold["segments"]:
        yield f"{fold['memories']} of the crease's {fold['segments']} segments are remembered"
    if fold["memories_off_path"]:
        yield f"{fold['memories_off_path']} edges off the crease remember an angle"
    if not fold["misplacement_mm"] <= limits["max_misplacement_mm"]:
        yield (
            f"a vertex lies {fold['misplacement_mm']:.1f} mm from its ideally folded place, "
            f"over {limits['max_misplacement_mm']:.3g} mm"
        )
    for key, fault in _CONTACT_FAULTS.items():
        if fold[key]:
            yield f"in {fold[key]} of {fold['steps']} steps {fault}"
    if (gap := fold["min_gap_mm"]) is not None and gap < limits["min_gap_share"] * thickness:
        yield (
            f"layers came within {gap:.3f} mm, under {limits['min_gap_share']:g} of the paper's "
            f"{thickness:g} mm"
        )
    if after["memory_change_deg"]:
        yield f"a remembered angle changed by {after['memory_change_deg']:.2g}° after release"
    for name in ("tool", "grip"):
        if force := after[f"{name}_force_n"]:
            yield f"the {name} force was {force:.2g} N after release"
    if not after["speed_mm_s"] <= limits["max_final_speed_mm_s"]:
        yield (
            f"the sheet still moves at {after['speed_mm_s']:.1f} mm/s, "
            f"over {limits['max_final_speed_mm_s']:g} mm/s"
        )
