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


def judge_handling(
    motions: list[dict[str, Any]], limits: dict[str, float], thickness_mm: float
) -> list[str]:
    """The same for the motions that make no fold."""
    titles = {"turn": "Move {}, turning over", "unfold": "Move {}, unfolding", "open": "Opening"}
    return [
        f"{titles[one['kind']].format(one['move'])}: {failure}."
        for one in motions
        for failure in (
            *_opens(one, limits),
            *_does_no_harm(one, limits, thickness_mm, limits["max_misplacement_mm"]),
        )
    ]


def _opens(motion: dict[str, Any], limits: dict[str, float]) -> Iterator[str]:
    for one in motion["openings"]:
        if not abs(one["angle_deg"] - one["wanted_deg"]) <= limits["max_opening_error_deg"]:
            angle, wanted = one["angle_deg"], one["wanted_deg"]
            yield f"fold {one['fold']} rests at {angle:z.1f}°, not at {wanted:g}°"


def _failures(fold: dict[str, Any], limits: dict[str, float], thickness: float) -> Iterator[str]:
    farthest = limits["max_misplacement_mm"]
    if fold["stall"]:
        yield fold["stall"]
    if fold["law"] == "elastoplastic":
        yield from _rests_by_its_law(fold, limits)
    else:
        yield from _stays_closed(fold, limits)
        farthest += fold["reach_mm"] * (1 - math.cos(math.radians(fold["spring_back_deg"])))
    if fold["memories"] < fold["segments"]:
        yield f"{fold['memories']} of the crease's {fold['segments']} segments are remembered"
    yield from _does_no_harm(fold, limits, thickness, farthest)


def _does_no_harm(
    fold: dict[str, Any], limits: dict[str, float], thickness: float, farthest: float
) -> Iterator[str]:
    """What is asked of any motion."""
    if fold["memories_off_path"]:
        yield f"{fold['memories_off_path']} edges off the crease remember an angle"
    if not (fold["misplacement_mm"] or 0) <= farthest:
        yield (
            f"a vertex lies {fold['misplacement_mm']:.1f} mm from its ideally folded place, "
            f"over {farthest:.3g} mm"
        )
    for key, fault in _CONTACT_FAULTS.items():
        if fold[key]:
            yield f"in {fold[key]} of {fold['steps']} steps {fault}"
    if (gap := fold["min_gap_mm"]) is not None and gap < limits["min_gap_share"] * thickness:
        yield (
            f"layers came within {gap:.3f} mm, under {limits['min_gap_share']:g} of the paper's "
            f"{thickness:g} mm"
        )
    if not (after := fold["after_release"]):
        return
    for name in ("tool", "grip"):
        if force := after[f"{name}_force_n"]:
            yield f"the {name} force was {force:.2g} N after release"
    if not after["speed_mm_s"] <= (fastest := limits["max_final_speed_mm_s"] + after["drift_mm_s"]):
        yield f"the sheet still moves at {after['speed_mm_s']:.1f} mm/s, over {fastest:.2g} mm/s"


def _stays_closed(fold: dict[str, Any], limits: dict[str, float]) -> Iterator[str]:
    least = limits["min_angle_deg" if fold["layers"] == 1 else "min_layered_angle_deg"]
    angle, bulge = fold["worst_angle_deg"], fold["worst_bulge_mm"]
    if not angle >= (wanted := least - fold["spring_back_deg"]):
        yield f"the fold angle is {angle:z.1f}° at its worst, under {wanted:g}°"
    elif angle > 360 - least:
        yield f"the fold angle is {angle:.1f}° at its worst, so the flap points through the base"
    # A crease that is set to spring back lifts its flap, which then sags.
    lifted = fold["reach_mm"] * math.sin(math.radians(min(fold["spring_back_deg"], 90)))
    if not bulge <= (most := limits["max_bulge_mm"] + lifted / 4):
        yield f"the flap bulges {bulge:.3f} mm at its worst, over {most:.3g} mm"
    if change := fold["after_release"]["memory_change_deg"]:
        yield f"a remembered angle changed by {change:.2g}° after release"


def _rests_by_its_law(fold: dict[str, Any], limits: dict[str, float]) -> Iterator[str]:
    if not (closed := fold["closed_angle_deg"]) >= (wanted := limits["min_closed_angle_deg"]):
        yield f"the crease closed to {closed:.1f}° under the tool at its worst, under {wanted:g}°"
    (least, most), angle = fold["rest_range_deg"], fold["crease_angle_deg"]
    if not max(least - angle, angle - most) <= limits["max_rest_error_deg"]:
        yield f"the crease rests at {angle:z.1f}°, and its law says {least:z.1f}° to {most:z.1f}°"
