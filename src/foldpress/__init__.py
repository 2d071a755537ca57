"""Paper that folds, creases and stays creased in MuJoCo. docs/library.md is the manual."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from foldpress.api import export_scene, load_run, load_sheet, make_sheet, save_run, save_sheet
    from foldpress.errors import FoldpressError, RecordError, SettingsError, SimulationError
    from foldpress.physics.contact import Touch
    from foldpress.physics.paper import Paper
    from foldpress.physics.scene import Placement, add_sheet
    from foldpress.physics.simulation import Simulation
    from foldpress.physics.step import Step
    from foldpress.records.result import Result, load_result
    from foldpress.sheet.sheet import Sheet

__all__ = [
    "FoldpressError",
    "Paper",
    "Placement",
    "RecordError",
    "Result",
    "SettingsError",
    "Sheet",
    "Simulation",
    "SimulationError",
    "Step",
    "Touch",
    "add_sheet",
    "export_scene",
    "load_result",
    "load_run",
    "load_sheet",
    "make_sheet",
    "save_run",
    "save_sheet",
]

# Imported on first use, so that reading settings or results does not load the engine.
_HOMES = {
    "errors": ("FoldpressError", "RecordError", "SettingsError", "SimulationError"),
    "physics.contact": ("Touch",),
    "physics.paper": ("Paper",),
    "physics.scene": ("Placement", "add_sheet"),
    "physics.simulation": ("Simulation",),
    "physics.step": ("Step",),
    "records.result": ("Result", "load_result"),
    "sheet.sheet": ("Sheet",),
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'foldpress' has no attribute {name!r}")
    home = next((module for module, names in _HOMES.items() if name in names), "api")
    return getattr(import_module(f"foldpress.{home}"), name)


def __dir__() -> list[str]:
    return __all__
