"""The named targets, as moves on a sheet of any size."""

from typing import Any

TASKS = ("Corner", "Half", "Nose", "Plane")
WING = 0.8
"""A wing's line runs from the nose to this share of the width at the tail."""


def moves_of(task: str, width: float, height: float) -> list[dict[str, Any]]:
    """For a sheet's size in mm. The nose is at the top, and its corners meet on the middle line."""
    middle, side = width / 2, min(width / 2, height)
    nose = [{"bring_mm": [x, height], "to_mm": [abs(x - side), height - side]} for x in (0, width)]
    keel = {"line_mm": [[middle, 0], [middle, height]], "move_mm": [0, 0], "kind": "mountain"}
    wing = {
        "line_mm": [[middle, height], [WING * width, 0]],
        "move_mm": [0.95 * width, 0.05 * height],
        "layers": 1,
    }
    tasks: dict[str, list[dict[str, Any]]] = {
        "Corner": nose[:1],
        "Half": [{"bring_mm": [middle, height], "to_mm": [middle, 0]}],
        "Nose": nose,
        "Plane": [*nose, keel, wing | {"kind": "mountain"}, wing],
    }
    return tasks[task]
