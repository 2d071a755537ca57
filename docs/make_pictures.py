"""Make docs/images from results/, after the commands that the manual gives for each page."""

import shutil
from collections.abc import Iterable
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
EXAMPLES = ("oblique", "nose", "letter", "quarter", "dart")
FIGURES = {
    "sections.png": "report/index/sections.png",
    "vbd.png": "report/vbd/sections.png",
    "exact.png": "report/physics/exact.png",
    "loads.png": "report/physics/loads.png",
    "convergence.png": "_benchmarks/convergence.png",
}


def frames(video: Path, indices: Iterable[int] | None = None) -> list[Image.Image]:
    reader: Any
    with imageio.get_reader(video) as reader:
        chosen = range(0, reader.count_frames() - 60, 4) if indices is None else indices
        return [Image.fromarray(reader.get_data(index)) for index in chosen]


def animation(video: Path) -> None:
    """The pipeline's own video at its own pace, without most of the rest at its end."""
    small = [frame.resize((640, 360), Image.Resampling.LANCZOS) for frame in frames(video)]
    palette = in_a_row(small[::12]).quantize(64, Image.Quantize.MAXCOVERAGE)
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
    if (video := RESULTS / "ipc_retry/video.mp4").exists():
        animation(video)
    if (video := Path("arm.mp4")).exists():
        frames(video, [190])[0].quantize(128).save(IMAGES / "arm.png")
    for name in EXAMPLES:
        if (RESULTS / name).exists():
            example(RESULTS / name)
    for name, source in FIGURES.items():
        if (RESULTS / source).exists():
            shutil.copyfile(RESULTS / source, IMAGES / name)


if __name__ == "__main__":
    main()
