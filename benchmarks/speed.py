"""Measure foldpress's speed, as ratios within this run. docs/speed.md explains the parts."""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

PARTS = (
    *("release", "models", "scaling", "environments", "press"),
    *("stepping", "gallery", "convergence", "vbd"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--plot", type=Path, default=Path("results/_benchmarks/convergence.png"))
    parser.add_argument("--first-seed", type=int, default=33000)
    arguments = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy is imported
    import against_release
    import against_vbd
    import convergence
    import environments
    import models
    import pressing
    import scaling
    from running import Bench

    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        parts = (against_release, models, scaling, environments, pressing)
        for name, part in zip(PARTS, parts, strict=False):
            if name in arguments.only:
                part.report(bench)
        if "stepping" in arguments.only:
            against_release.stepping(bench, arguments.first_seed)
        if "gallery" in arguments.only:
            against_release.gallery(bench)
        if "convergence" in arguments.only:
            convergence.report(bench, arguments.plot)
        if "vbd" in arguments.only:
            against_vbd.report()


if __name__ == "__main__":
    main()
