"""Measure foldpress's speed, as ratios within this run. docs/speed.md explains the parts."""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

PARTS = ("press", "convergence", "vbd", "scaling", "waiting")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--plot", type=Path, default=Path("results/_benchmarks/convergence.png"))
    arguments = parser.parse_args()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # before NumPy is imported
    import against_vbd
    import convergence
    import pressing
    import scaling
    import waiting
    from running import Bench

    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        if "press" in arguments.only:
            pressing.report(bench)
        if "convergence" in arguments.only:
            convergence.report(bench, arguments.plot)
        if "vbd" in arguments.only:
            against_vbd.report()
        if "scaling" in arguments.only:
            scaling.report(bench)
        if "waiting" in arguments.only:
            waiting.report(bench)


if __name__ == "__main__":
    main()
