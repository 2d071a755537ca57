"""The environment: a cell, the target of some moves, and a reward."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

import gymnasium
import numpy as np
from gymnasium import spaces

from foldpress import SettingsError, SimulationError, distance_from_ideal, make_sheet
from foldpress.analysis.judge import Inspection
from foldpress.analysis.shape import shape_in
from foldpress.arrays import Arrays, Floats
from foldpress.config.checking import parse
from foldpress.config.idle import refuse
from foldpress.config.sections import Limits, MemoryRules, Settings
from foldpress.envs.camera import Camera
from foldpress.envs.expert import Expert
from foldpress.hands.cell import CONTROL_S, CURL, Cell
from foldpress.origami.target import Target
from foldpress.pipeline.geometry import motions
from foldpress.skills.skill import Pressing

_NOSE = [{"bring_mm": [x, 150], "to_mm": [75, 75]} for x in (0, 150)]
_WING = {"line_mm": [[75, 150], [120, 0]], "move_mm": [140, 10], "layers": 1}
_KEEL = {"line_mm": [[75, 0], [75, 150]], "move_mm": [0, 0], "kind": "mountain"}
TASKS: dict[str, list[dict[str, Any]]] = {
    "Corner": _NOSE[:1],
    "Half": [{"bring_mm": [75, 150], "to_mm": [75, 0]}],
    "Nose": _NOSE,
    "Plane": [*_NOSE, _KEEL, _WING, _WING | {"kind": "mountain"}],
}
SHIFT, TURN, STIFFNESS, FRICTION = 0.02, np.radians(15), 1.3, (0.3, 0.6)
"""What a reset draws: up to these metres and radians, this factor either way, and this range."""
LET_GO_S, SUCCESS_REWARD = 0.5, 5.0
LARGEST = 1e3
"""Every observation is cut to this size."""


class FoldingEnv(gymnasium.Env[Arrays, np.ndarray]):
    metadata = {"render_modes": ["rgb_array"], "render_fps": round(1 / CONTROL_S)}  # noqa: RUF012

    def __init__(
        self,
        moves: Sequence[Mapping[str, Any] | str],
        hands: str | Mapping[str, Any] = "grippers",
        paper: str | Mapping[str, Any] = "copy",
        size_mm: Sequence[float] = (150, 150),
        spacing_mm: float = 12,
        image_px: Sequence[int] | None = None,
        render_mode: str | None = None,
        memory: Mapping[str, Any] | None = None,
    ) -> None:
        """`moves` give the target, and `image_px` the height and width of an observed image.

        `memory` has the keys of the settings' section. Its law is the reference's unless it says.
        """
        rules = parse(MemoryRules, memory, "memory.")
        if not (isinstance(size_mm, Sequence | np.ndarray) and len(size_mm) == 2):
            raise SettingsError(f"size_mm: needs a width and a height, not {size_mm!r}")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise SettingsError(f"render_mode: {render_mode!r} is unknown. Choose from: rgb_array.")
        values = {
            "sheet": dict(zip(("width_mm", "height_mm"), size_mm, strict=True)),
            "folds": moves,
            "hands": {"kind": hands} if isinstance(hands, str) else hands,
            "paper": {"preset": paper} if isinstance(paper, str) else paper,
        }
        settings = parse(Settings, values)
        if not any(move.is_fold for move in settings.folds):
            raise SettingsError("moves: has no fold among them")
        if not settings.hands.robots:
            raise SettingsError("hands: needs robots. Choose from: grippers, panda, arm.")
        if settings.hands.seed:
            refuse({"hands.seed": "the seed of each reset draws the hands' start"})
        if any(move.load_n for move in settings.folds):
            refuse({"moves[].load_n": "the policy decides how hard to press"})
        if image_px is not None and (np.shape(image_px) != (2,) or min(image_px) < 1):
            raise SettingsError(f"image_px: needs a height and a width, not {image_px!r}")
        self._motions = motions(settings.sheet, settings.folds)
        self._pressing = Pressing(settings.paper.load, spacing=spacing_mm / 1000)
        sheet = make_sheet(
            *settings.sheet.extent_mm,
            paper,
            mesh="adaptive",
            spacing_mm=spacing_mm,
            memory={"law": "reference"} | rules.model_dump(exclude_unset=True),
            curl_per_m=CURL,
        )
        self.cell, self.render_mode = Cell(sheet, settings.hands, self._motions), render_mode
        self._image, self._renderers = image_px, dict[tuple[int, ...], Camera]()
        self._target, self._limits = Target.after(self._motions[-1]), Limits()
        self._far = float(self._distances(sheet.lying).mean())
        self.action_space = spaces.Box(-1, 1, (14,), np.float32)
        boxes: dict[str, spaces.Space[Any]] = {
            key: spaces.Box(-LARGEST, LARGEST, v.shape, np.float32)
            for key, v in self.cell.observe().items()
        }
        if image_px:
            boxes["image"] = spaces.Box(0, 255, (*image_px, 3), np.uint8)
        self.observation_space = cast(spaces.Space[Arrays], spaces.Dict(boxes))
        self._free, self._score = 0.0, 0.0
        self._fault: str | None = None

    def expert(self) -> Expert:
        """A scripted policy for one episode, from observations to actions."""
        return Expert(self.cell, self._pressing)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, dict[str, Any]]:
        refuse({f"options[{key!r}]": "a reset takes no options" for key in options or ()})
        super().reset(seed=seed)
        random = self.np_random
        self.cell.begin(
            random,
            random.uniform(-SHIFT, SHIFT, 2),
            random.uniform(-TURN, TURN),
            stiffness_scale=STIFFNESS ** random.uniform(-1, 1),
            friction=random.uniform(*FRICTION),
        )
        self._free, self._fault = 0.0, None
        self._score, info = self._judge()
        return self._observe(), info

    def step(self, action: np.ndarray) -> tuple[Arrays, float, bool, bool, dict[str, Any]]:
        if self._fault is None:
            self.cell.act(action)
            try:
                self.cell.simulation.step(CONTROL_S)
            except SimulationError as error:
                self._fault = str(error)
        self._free = 0.0 if self.cell.touching else self._free + CONTROL_S
        before, (self._score, info) = self._score, self._judge()
        reward = self._score - before + SUCCESS_REWARD * info["is_success"]
        return self._observe(), float(reward), info["is_success"], self._fault is not None, info

    def _distances(self, positions: Floats) -> Floats:
        return distance_from_ideal(
            positions, shape_in(self.cell.paper.sheet.mesh, self._motions[-1].after)
        )

    def _judge(self) -> tuple[float, dict[str, Any]]:
        """The score, whose rise is the reward, and the info."""
        paper = self.cell.paper
        seen = Inspection(paper.as_sheet(), self._target, self._limits)
        creases, distances = seen.creases, self._distances(paper.positions_m)
        released = self._free >= LET_GO_S and self._fault is None
        info = {
            "is_success": released and creases.exact and seen.verdict.passed,
            "fault": self._fault,
            "distance_m": float(distances.max()),
            "creased": creases.coverage,
        }
        away = float(distances.mean()) / max(self._far, creases.tolerance)
        return creases.coverage - creases.stray - away, info

    def _observe(self) -> Arrays:
        seen: Arrays = {
            k: v.clip(-LARGEST, LARGEST).astype(np.float32) for k, v in self.cell.observe().items()
        }
        return seen | ({"image": self._draw(*self._image)} if self._image else {})

    def render(self) -> Any:
        return self._draw(480, 640) if self.render_mode else None

    def _draw(self, *size: int) -> np.ndarray:
        if size not in self._renderers:
            self._renderers[size] = Camera(self.cell.simulation, *size)
        return self._renderers[size].draw()

    def close(self) -> None:
        while self._renderers:
            self._renderers.popitem()[1].close()
