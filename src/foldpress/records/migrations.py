"""What brings a record of an earlier format up to today's."""

from typing import Any

import numpy as np

from foldpress.records.checkpoint import Checkpoint


def keep_stored_law(run: Checkpoint, papers: dict[str, dict[str, Any]]) -> list[str]:
    """Before format 3 every paper had the reference's crease law, unless it was given another.

    So the program that saved such a run now builds its sheets with real creases. This changes the
    run to one of those sheets that keeps its own law, and gives their names. `papers` are the
    scene's materials by name, as they are stored.
    """
    if run.header["format"] >= 3:
        return []
    kept, then = [], run.header["scene"].get("papers", [{} for _ in papers])
    for (name, now), stored in zip(papers.items(), then, strict=False):
        stored["slack"] = now["slack"]  # it goes on with today's membrane
        if "crease" in now and "crease" not in stored:
            stored["crease"] = now["crease"]
            run.arrays[f"papers/{name}/episode/reference_law"] = np.array(True)
            kept.append(name)
    return kept
