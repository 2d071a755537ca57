"""Choose the frame of a FOLD file that holds its crease pattern."""

from typing import Any

from foldpress.errors import SettingsError

Frame = dict[str, Any]
_USED = (
    *("vertices_coords", "edges_vertices", "edges_assignment", "faces_vertices"),
    *("edges_foldAngle", "frame_unit", "frame_classes"),
)


def has_class(frame: Frame, name: str) -> bool:
    classes = frame.get("frame_classes")
    first = classes[:8] if isinstance(classes, list) else [classes]
    return any(isinstance(one, str) and name.lower() in one[:100].lower() for one in first)


def crease_pattern(content: Any) -> Frame:
    """The first that is classed as one, or else that is no folded form, or else has vertices."""
    if not isinstance(content, dict):
        raise SettingsError("is not a FOLD file, which is one object with vertices_coords in it")
    later = content.get("file_frames")
    given = [content, *(later if isinstance(later, list) else [])]
    frames = _inherited([frame if isinstance(frame, dict) else {} for frame in given])
    if not (drawn := [frame for frame in frames if "vertices_coords" in frame]):
        raise SettingsError("has no vertices_coords")
    best = min(drawn, key=lambda f: (not has_class(f, "creasePattern"), has_class(f, "foldedForm")))
    return {"frame_unit": content.get("frame_unit", "unit")} | best


def _inherited(frames: list[Frame]) -> list[Frame]:
    """Each frame's keys that we use, with those of its parents, wherever these stand."""
    whole: dict[int, Frame] = {}
    for start in range(len(frames)):
        line: dict[int, None] = {}
        at: int | None = start
        while at is not None and at not in whole:
            if at in line:
                raise SettingsError(f"frame_parent: frame {at} inherits from itself")
            line[at], parent = None, frames[at].get("frame_parent")
            known = isinstance(parent, int | float) and 0 <= parent < len(frames)
            at = int(parent or 0) if known and frames[at].get("frame_inherit") and at else None
        found = {} if at is None else whole[at]
        for index in reversed(line):
            own = {"edges_foldAngle": frames[index].get("edges_foldAngles")} | frames[index]  # 1.0
            found = whole[index] = found | {k: own[k] for k in _USED if own.get(k) is not None}
    return [whole[index] for index in range(len(frames))]
