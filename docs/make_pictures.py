"""Make docs/images from results/, after the commands that the manual gives for each page."""

import shutil
from contextlib import closing
from pathlib import Path
from typing import Any

import imageio.v2 as imageio
import numpy as np
from PIL import Image

from foldpress import load_result
from foldpress.config.sections import Video
from foldpress.viz.panel import Panel
from foldpress.viz.video import in_a_row

IMAGES, RESULTS = Path(__file__).with_name("images"), Path("results")
EXAMPLES = ("oblique", "nose", "letter", "quarter", "dart", "sixteenth")
FIGURES = {
    "sections.png": "report/index/sections.png",
    "vbd.png": "report/vbd/sections.png",
    "exact.png": "report/physics/exact.png",
    "creases.png": "report/physics/creases.png",
    "loads.png": "report/physics/loads.png",
    "convergence.png": "_benchmarks/convergence.png",
}


def animation(folder: Path) -> None:
    """The video's frames at their own pace, without most of the rest at the end."""
    result = load_result(folder)
    with closing(Panel(result, Video(height_px=400).model_dump(), 640)) as panel:
        small = [panel.draw(index) for index in range(0, len(result.frames) - 60, 4)]
    palette = in_a_row(small[::12]).quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in small)
    first.save(IMAGES / "fold.gif", save_all=True, append_images=rest, duration=133, loop=0)


def example(folder: Path) -> None:
    """The last fold while it is carried, while it is pressed, and at the end."""
    result = load_result(folder)
    last = result.frames["fold"] == len(result.folds)
    during = [np.flatnonzero(last & (result.frames["phase"] == p)) for p in ("carry", "travel")]
    moments = [*(int(indices[len(indices) // 2]) for indices in during), len(result.frames) - 1]
    with closing(Panel(result, Video(height_px=340, elevation_deg=-45).model_dump(), 330)) as panel:
        row = in_a_row([panel.draw(index) for index in moments])
    row.quantize(128, Image.Quantize.MAXCOVERAGE).save(IMAGES / f"{folder.name}.png")


def main() -> None:
    """Pictures whose source has not been built stay as they are."""
    if (RESULTS / "ipc_retry").exists():
        animation(RESULTS / "ipc_retry")
    reader: Any
    for name, frame in (("arm", 190), ("panda", 340)):
        if (video := Path(f"{name}.mp4")).exists():
            with imageio.get_reader(video) as reader:
                Image.fromarray(reader.get_data(frame)).quantize(128).save(IMAGES / f"{name}.png")
    for name in EXAMPLES:
        if (RESULTS / name).exists():
            example(RESULTS / name)
    for name, source in FIGURES.items():
        if (RESULTS / source).exists():
            shutil.copyfile(RESULTS / source, IMAGES / name)


if __name__ == "__main__":
    main()
