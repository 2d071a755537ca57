"""Learn Corner from the expert, and score the policy on seeds that it has not seen.

The policy is a nearest neighbour. It keeps some demonstrations in the sheet's own frame, follows
the frame of one that is most like what it sees, and asks for the command that came next there.
It is given the compact state, and nothing of the expert or of the fold's geometry.
"""

import argparse
import os
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from foldpress.arrays import Arrays, Floats
from foldpress.envs.policies import Policy
from foldpress.envs.running import Setup
from foldpress.envs.scoring import score
from foldpress.hands.cell import action_towards, command_after
from foldpress.origami.line import Pose
from foldpress.pipeline.pool import in_parallel

TASK, STORED = "foldpress/Corner-v1", Path("results/_benchmarks/corner_policy.npz")
TURN_M, FORCE_M = 0.03, 2e-4
"""The metres that count as much as a radian, and as a newton."""
AHEAD = 3
"""The frames of its demonstration, from the present one on, among which it chooses."""
HURRY = 2e-4
"""Metres by which each later one is preferred, so that it does not wait for ever."""
FOLLOWING = 0.25
"""The share by which its frame goes to the sheet's in each step."""


def frame_of(seen: Arrays) -> Floats:
    x, y, cos, sin, _ = seen["sheet_frame"]
    return np.array([x, y, np.arctan2(sin, cos)], dtype=float)


def moved(commands: Floats, pose: Pose) -> Floats:
    axes = Pose(turn=pose.turn).in_space(commands[:, 3:12].reshape(2, 3, 3).swapaxes(1, 2))
    places, openings = pose.in_space(commands[:, :3]), commands[:, 12:]
    return np.hstack([places, axes.swapaxes(1, 2).reshape(2, 9), openings])


def features(seen: Arrays, frame: Floats) -> Floats:
    commands = moved(seen["commands"].astype(float), Pose(*frame).inverse)
    commands[:, 3:12] *= TURN_M
    forces = FORCE_M * np.linalg.norm(seen["forces_n"], axis=2)
    return np.concatenate([commands.ravel(), forces.ravel(), seen["own_keypoints_m"].ravel() / 10])


def demonstration(seed: int) -> Floats:
    """A row for each step, with the features and the next commands. None are of a failure."""
    rows, frame = [], None
    for seen, action, _, last, info in Setup(TASK).episode(seed):
        frame = frame_of(seen) if frame is None else frame + FOLLOWING * (frame_of(seen) - frame)
        wanted = moved(command_after(seen["commands"].astype(float), action), Pose(*frame).inverse)
        rows.append(np.append(features(seen, frame), wanted))
        if last:
            return np.array(rows[: len(rows) * info["is_success"]])
    raise AssertionError("every episode has a last step")


@dataclass
class Follower:
    demonstrations: list[Floats]
    rows: Floats | None = None
    frame: Any = None

    def __call__(self, seen: Arrays) -> Floats:
        now = frame_of(seen)
        self.frame = now if self.frame is None else self.frame + FOLLOWING * (now - self.frame)
        own = features(seen, self.frame)
        if self.rows is None:
            self.rows = min(self.demonstrations, key=lambda one: np.linalg.norm(one[0, :-26] - own))
        distances = np.linalg.norm(self.rows[:AHEAD, :-26] - own, axis=1)
        self.rows = self.rows[int((distances - HURRY * np.arange(len(distances))).argmin()) :]
        wanted = moved(self.rows[0, -26:].reshape(2, 13), Pose(*self.frame))
        return action_towards(seen["commands"].astype(float), wanted).clip(-1, 1).astype(np.float32)


def policy(env: Any) -> Policy:
    """For `foldpress eval --policy benchmarks/learning.py:policy`."""
    return Follower(list(np.load(STORED).values()))


def replays(rows: Floats, seed: int) -> bool:
    env = Setup(TASK, ("time_limit_s=20",)).env()
    seen, follow, ended, cut = env.reset(seed=seed)[0], Follower([rows]), False, False
    while not (ended or cut):
        seen, _, ended, cut, info = env.step(follow(seen))
    return bool(info["is_success"])


def tried(kept: list[Floats], trials: int, number: int) -> bool:
    return replays(kept[number // trials], 500 + number % trials)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--demonstrations", type=int, default=4)
    parser.add_argument("--trials", type=int, default=2, help="of each, to choose those to keep")
    parser.add_argument("--episodes", type=int, default=50)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    given, started = parser.parse_args(), time.monotonic()
    made = in_parallel(demonstration, range(given.demonstrations), given.jobs)
    made = [rows for rows in made if len(rows)]
    wins = in_parallel(
        partial(tried, made, given.trials), range(len(made) * given.trials), given.jobs
    )
    scores = np.reshape(wins, (len(made), -1)).sum(axis=1)
    STORED.parent.mkdir(parents=True, exist_ok=True)
    np.savez(STORED, *(rows for rows, won in zip(made, scores, strict=True) if won == scores.max()))
    print(f"Trained in {time.monotonic() - started:.0f} s. The trials won were {scores.tolist()}.")
    seeds = range(1_000_000, 1_000_000 + given.episodes)
    print(score(Setup(TASK, policy=f"{__file__}:policy"), seeds, given.jobs))


if __name__ == "__main__":
    main()
