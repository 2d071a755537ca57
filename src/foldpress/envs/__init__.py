"""Gymnasium environments in which two hands fold paper. Importing this registers them."""

from foldpress.config.hands import require_extra

require_extra("envs")

import gymnasium  # noqa: E402

from foldpress.envs.folding import TASKS, FoldingEnv  # noqa: E402

__all__ = ["FoldingEnv"]
SECONDS_PER_FOLD = 25

for _name, _moves in TASKS.items():
    gymnasium.register(
        f"foldpress/{_name}-v0",
        "foldpress.envs:FoldingEnv",
        kwargs={"moves": _moves},
        max_episode_steps=SECONDS_PER_FOLD * len(_moves) * FoldingEnv.metadata["render_fps"],
    )
