"""The environment: a cell, the target of some moves, and a reward."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, cast

import gymnasium
import numpy as np
from gymnasium import spaces

from foldpress import SettingsError, SimulationError, make_sheet
from foldpress.arrays import Arrays
from foldpress.config.checking import parse
from foldpress.config.idle import refuse
from foldpress.config.sections import MemoryRules, Meshing, Settings
from foldpress.envs.camera import Camera
from foldpress.envs.expert import Expert
from foldpress.envs.progress import Progress
from foldpress.envs.tasks import TASKS, moves_of
from foldpress.errors import expect
from foldpress.hands.cell import CONTROL_S, CURL, Cell
from foldpress.pipeline.geometry import mesh_for_robots, mesh_of, motions
from foldpress.skills.skill import Pressing

SHIFT, TURN, STIFFNESS, FRICTION = 0.02, np.radians(15), 1.3, (0.3, 0.6)
"""What a reset draws: up to these metres and radians, this factor either way, and this range."""
LET_GO_S = 0.5
"""The sheet is judged once no finger has touched it for this time."""
MOVE_REWARD, SUCCESS_REWARD, FAULT_REWARD = 1.0, 5.0, -5.0
"""For each move but the last, for the last, and for physics that cannot go on."""
MOTION_S = 30
"""An episode's time for each motion of its moves."""
LARGEST = 1e3
"""Every observation is cut to this size."""


class FoldingEnv(gymnasium.Env[Arrays, np.ndarray]):
    metadata = {"render_modes": ["rgb_array"], "render_fps": round(1 / CONTROL_S)}  # noqa: RUF012

    def __init__(
        self,
        moves: Sequence[Mapping[str, Any] | str] | None = None,
        hands: str | Mapping[str, Any] = "grippers",
        paper: str | Mapping[str, Any] = "copy",
        size_mm: Sequence[float] = (150, 150),
        spacing_mm: float = 12,
        image_px: Sequence[int] | None = None,
        render_mode: str | None = None,
        memory: Mapping[str, Any] | None = None,
        *,
        task: str = "Corner",
        clamp: bool = False,
        law: str | None = None,
        mesh: str = "auto",
        time_limit_s: float | None = None,
    ) -> None:
        """`moves` stand in place of the `task`'s. `image_px` is an image's height and width.

        `memory` has the keys of the settings' section, and `law` is its law unless it has one.
        """
        rules = parse(MemoryRules, memory, "memory.").model_dump(exclude_unset=True)
        rules = ({"law": law} if law else {}) | rules
        expect("clamp", clamp, bool, "True or False")
        expect("time_limit_s", time_limit_s, Real | None, "a number of seconds")
        if time_limit_s is not None and not CONTROL_S <= time_limit_s < np.inf:
            raise SettingsError(f"time_limit_s: must be one action or more, not {time_limit_s!r}")
        if task not in TASKS:
            raise SettingsError(f"task: {task!r} is unknown. Choose from: {', '.join(TASKS)}.")
        if not (isinstance(size_mm, Sequence | np.ndarray) and len(size_mm) == 2):
            raise SettingsError(f"size_mm: needs a width and a height, not {size_mm!r}")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise SettingsError(f"render_mode: {render_mode!r} is unknown. Choose from: rgb_array.")
        size = parse(
            Settings, {"sheet": dict(zip(("width_mm", "height_mm"), size_mm, strict=True))}
        )
        self.moves = moves_of(task, *size.sheet.extent_mm) if moves is None else moves
        """The target, as `foldpress.judge` takes it."""
        values = {
            "sheet": size.sheet,
            "folds": self.moves,
            "hands": {"kind": hands} if isinstance(hands, str) else hands,
            "paper": {"preset": paper} if isinstance(paper, str) else paper,
            "memory": rules,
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
        made, own = (
            motions(settings.sheet, settings.folds),
            {"kind": mesh, "spacing_mm": spacing_mm},
        )
        meshing = mesh_for_robots(parse(Meshing, own, "mesh."), made)
        self._pressing = Pressing(settings.paper.load, spacing=meshing.spacing_mm / 1000)
        self.most_steps = round((time_limit_s or MOTION_S * len(made)) / CONTROL_S)
        sheet = make_sheet(
            *settings.sheet.extent_mm,
            paper,
            mesh="adaptive",
            spacing_mm=spacing_mm,
            memory=rules,
            curl_per_m=CURL,
        )
        if meshing.kind != "adaptive":
            lined = mesh_of(meshing, made, sheet.material.collision_radius, robots=True)
            sheet = replace(sheet, mesh=lined, adaptive=False)
        self.cell, self.render_mode = Cell(sheet, settings.hands, made, clamp=clamp), render_mode
        self._image, self._renderers = image_px, dict[tuple[int, ...], Camera]()
        self._progress = Progress(made, sheet)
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
        self._progress.begin()
        self._score, info = self._judge()
        return self._observe(), info

    def step(self, action: np.ndarray) -> tuple[Arrays, float, bool, bool, dict[str, Any]]:
        earned = self._earned
        if self._fault is None:
            self.cell.act(action)
            try:
                self.cell.simulation.step(CONTROL_S)
            except SimulationError as error:
                self._fault = str(error)
        self._free = 0.0 if self.cell.touching else self._free + CONTROL_S
        self._score, info = self._judge()
        reward = float(self._earned - earned)
        return self._observe(), reward, info["is_success"], self._fault is not None, info

    @property
    def _earned(self) -> float:
        """A step's reward is the rise of this, so nothing is paid twice."""
        progress = self._progress
        moves = MOVE_REWARD * progress.done + (SUCCESS_REWARD - MOVE_REWARD) * progress.finished
        return self._score + moves + FAULT_REWARD * (self._fault is not None)

    def _judge(self) -> tuple[float, dict[str, Any]]:
        free = self._free >= LET_GO_S and self._fault is None
        score, info = self._progress.update(self.cell.paper.as_sheet(), free=free)
        return score, info | {"fault": self._fault}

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
