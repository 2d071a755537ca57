"""The published figures of the reference experiment, beside those of a run of ours."""

from typing import Any

import numpy as np

from foldpress.origami.blank import flat_sheet
from foldpress.origami.sequence import motions_of

SOURCE = (
    "“Paper Folding and Pressing in MuJoCo 4.0: Forming a Curve, Remembering a Crease” "
    "(11 November 2026)"
)


def is_reference_setup(settings: dict[str, Any]) -> bool:
    """Whether a run's one move folds a corner of the published size on the published sheet."""
    flat = flat_sheet(settings["sheet"])
    first, *later = motions_of(flat, settings["folds"])
    if later or first.kind != "fold" or settings["paper"]["preset"] != "reference":
        return False
    flap = first.after.facets[-1].flat
    sizes = 1000 * np.array([*sorted(flat.size), *np.ptp(flap, axis=0)])
    return len(flap) == 3 and np.allclose(sizes, [180, 220, 90, 90], atol=0.1)


def comparison(
    summary: dict[str, Any], baseline: dict[str, Any] | None
) -> list[tuple[str, str, str]]:
    """Rows of quantity, published value and ours. `baseline` is a run under default contact."""
    fold = summary["folds"][0]
    loop, gap = fold["before_pressing"], summary["min_gap_mm"]
    pressing = summary["wall_s"]["press"] + summary["wall_s"]["release"]
    rows = [
        ("Loop height before pressing, mm", "29.98", f"{loop['height_mm']:.2f}"),
        ("Sharpest hinge before pressing, °", "43.75", f"{loop['sharpest_hinge_deg']:.2f}"),
        ("Fold angle after release, °", "176.93", f"{fold['angle_deg']:.2f}"),
        ("Median crease angle, °", "175.95", f"{fold['crease_angle_deg']:.2f}"),
        ("Median remembered angle, °", "177.46", f"{fold['remembered_angle_deg']:.2f}"),
        ("Bulge of the flap, mm", "0.115", f"{fold['bulge_mm']:.3f}"),
        (
            "Memories on / off the crease",
            "9 / 0",
            f"{fold['memories']} / {fold['memories_off_path']}",
        ),
        ("Supported travel, mm", "119.12", f"{fold['travel_mm']:.2f}"),
        ("Steps with an intersection", "0 of 25,216", _crossed(summary)),
        ("IPC retries", "2", str(summary["ipc_retries"])),
        (
            "Least gap between layers, mm",
            "0.094 (vertical)",
            "none" if gap is None else f"{gap:.3f}",
        ),
        ("Wall time of press and release, s", "992 (another machine)", f"{pressing:.1f}"),
    ]
    if baseline:
        rows += [
            ("Default contact: steps with an intersection", "10,482 of 25,216", _crossed(baseline)),
            ("Default contact: bulge, mm", "6.280", f"{baseline['folds'][0]['bulge_mm']:.3f}"),
        ]
    return rows


def _crossed(summary: dict[str, Any]) -> str:
    return f"{summary['steps_intersecting']:,} of {summary['steps']:,}"
