"""The arguments of `foldpress demos` and `foldpress eval`."""

import os
import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError
from functools import partial
from pathlib import Path

from foldpress.envs.running import Setup

FIRST_SEEDS = {"demos": 0, "eval": 1_000_000}
"""So that a policy is not scored on what it has learnt from."""
CAMERAS = "cameras={front: {px: [192, 256]}}"


def _whole(text: str, least: int = 1) -> int:
    if not (text.isdecimal() and int(text) >= least):
        raise ArgumentTypeError(f"needs a whole number from {least}, not {text!r}")
    return int(text)


def run(command: str, arguments: list[str]) -> str:
    parser = ArgumentParser(f"foldpress {command}")
    parser.add_argument("environment", help="such as foldpress/Corner-v1")
    parser.add_argument("--policy", default="expert", help="FILE.py:FUNCTION or MODULE:FUNCTION")
    parser.add_argument("--episodes", type=_whole, default=50)
    parser.add_argument("--first-seed", type=partial(_whole, least=0), default=FIRST_SEEDS[command])
    parser.add_argument("--jobs", type=_whole, default=os.cpu_count())
    parser.add_argument(
        "--set",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help="for gymnasium.make",
    )
    if command == "demos":
        parser.add_argument("--out", type=Path, required=True)
        parser.add_argument(
            "--state",
            nargs="+",
            action="extend",
            default=[],
            metavar="NAME",
            help="what observation.state holds, such as: hands forces_n.left",
        )
    given = parser.parse_args(arguments)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # to tidy up
    seeds = range(given.first_seed, given.first_seed + given.episodes)
    if command == "eval":
        from foldpress.envs.scoring import score

        return score(Setup(given.environment, tuple(given.set), given.policy), seeds, given.jobs)
    from foldpress.envs.demos import record

    own = any(entry.startswith(("cameras", "image_px")) for entry in given.set)
    setup = Setup(given.environment, (*[CAMERAS] * (not own), *given.set), given.policy)
    return record(setup, seeds, given.jobs, given.out, given.state)
