"""Colours that all pictures share."""

FRONT, BACK = "#f4efe2", "#3f86c6"
CREASE, TOOL, GRIP, BASE_GRIP = "#7b2d8e", "#4a4f57", "#f09a1a", "#7d8794"
MOUNTAIN, VALLEY, EITHER = "#d62e2e", "#1f4fd6", "#1a9850"
TABLE, SHADOW = "#cfd4da", "#b3b9c1"
INK, FAINT, PANEL = "#1e242b", "#6b7480", "#ffffff"
SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555", "#8c6d31")


def rgba(colour: str) -> list[float]:
    return [*(int(colour[i : i + 2], 16) / 255 for i in (1, 3, 5)), 1.0]
