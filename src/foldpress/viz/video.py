"""Videos of one variant, and of several side by side."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import imageio.v2 as imageio
import numpy as np
from PIL import Image
from tqdm import tqdm

from foldpress.errors import RecordError
from foldpress.records.files import writing
from foldpress.records.result import Result
from foldpress.records.tables import FRAME_RATE
from foldpress.sheet.cross_section import CrossSection
from foldpress.viz import style
from foldpress.viz.panel import Panel, draw_header, draw_section

_COLUMN = 440  # pixels
_AHEAD = 8  # frames that may be drawn before the encoder has taken them


def write_video(path: Path, frames: Sequence[int], draw: Callable[[int], Image.Image]) -> None:
    with video_writer(path) as feed:
        for index in tqdm(frames, desc=f"render {path}", disable=None, leave=False):
            feed(np.asarray(draw(index)))


@contextmanager
def video_writer(path: Path, *, seekable: bool = False) -> Iterator[Callable[[np.ndarray], None]]:
    """H.264, which every browser plays. In a `seekable` one, any frame is quick to decode."""
    options = ["-preset", "superfast", "-crf", "23", "-movflags", "+faststart", "-threads", "1"]
    with writing(path) as temporary:
        with (
            imageio.get_writer(
                temporary,
                fps=FRAME_RATE,
                codec="libx264",
                quality=None,
                macro_block_size=2,
                output_params=options + ["-g", "2"] * seekable,
                ffmpeg_log_level="quiet",
            ) as writer,
            ThreadPoolExecutor(1) as feeder,
        ):
            fed: deque[Future[None]] = deque()

            def feed(frame: np.ndarray) -> None:
                fed.append(feeder.submit(writer.append_data, frame))
                if len(fed) > _AHEAD:
                    fed.popleft().result()

            yield feed
            while fed:
                fed.popleft().result()
        # The encoder's exit status is not passed on. Its index goes to the front only at the end.
        with temporary.open("rb") as file:
            if b"moov" not in file.read(64):
                raise RecordError(f"{path}: cannot be written. Is the disk full?")


def write_poster(video: Path, path: Path) -> None:
    """A frame from the middle of the action, which a page shows until the video is played."""
    reader: Any
    with imageio.get_reader(video) as reader, writing(path) as temporary:
        frame = reader.get_data(int(0.45 * reader.get_meta_data()["duration"] * FRAME_RATE))
        Image.fromarray(frame).save(temporary, "JPEG", quality=90)


def render(result: Result, video: dict[str, Any], path: Path) -> None:
    with closing(Panel(result, video, video["width_px"])) as panel:
        write_video(path, range(len(result.frames)), panel.draw)


def side_by_side(results: Sequence[Result], video: dict[str, Any], path: Path) -> None:
    """One camera for all. A run that ends early holds its last frame, and its clock stops."""
    with ExitStack() as stack:
        panels = [stack.enter_context(closing(Panel(r, video, _COLUMN))) for r in results]
        widest = max((panel.camera for panel in panels), key=lambda camera: camera.distance)
        for panel in panels:
            panel.camera = widest

        def draw(index: int) -> Image.Image:
            return in_a_row(
                [panel.draw(min(index, len(panel.result.frames) - 1)) for panel in panels]
            )

        write_video(path, range(max(len(result.frames) for result in results)), draw)


def handoff(results: Sequence[Result], video: dict[str, Any], path: Path) -> None:
    """The first press from close by."""
    result = results[0]
    frames, fold = result.frames, result.folds[0]
    with closing(Panel(result, video, video["width_px"])) as panel:
        middle = fold.line.point(sum(fold.extent) / 2, -0.02)
        distance = 1.5 * max(np.ptp(fold.extent), 0.1)
        panel.camera = replace(panel.camera, target=np.array([*middle, 0.005]), distance=distance)
        pressing = np.flatnonzero((frames["stage"] == "press") & result.frames_of(0))
        write_video(path, pressing.tolist(), panel.draw)


def contact(results: Sequence[Result], video: dict[str, Any], path: Path) -> None:
    """The cross-section at the crease, enlarged until the layers can be told apart."""
    sections = [CrossSection(result.folds[0]) for result in results]
    width, height = 640, 360
    start = int(np.argmax(results[0].frames["stage"] == "press"))
    top = results[0].positions_m[start, :, 2].max()

    def zoomed(index: int) -> tuple[float, float]:
        """From the whole loop down to the crease, over the first second and a half."""
        span = np.interp(index - start, (0, 1.5 * FRAME_RATE), (max(2.4 * top, 0.027), 0.027))
        return 0.003 - float(span), 0.003

    def column(result: Result, section: CrossSection, index: int) -> Image.Image:
        window, steps = zoomed(index), result.steps
        index = min(index, len(result.frames) - 1)
        past = steps["time_s"] <= result.frames["time_s"][index] + 1e-9
        crossed = ((steps["intersections"] > 0) | (steps["crossings"] > 0))[past].sum()
        image, size = Image.new("RGB", (width, height)), (width, height - Panel.HEADER)
        image.paste(draw_header(result, index, width, f"steps with an intersection: {crossed}"))
        strip = draw_section(section, result.positions_m[index], size, window)
        image.paste(strip, (0, Panel.HEADER))
        return image

    def draw(index: int) -> Image.Image:
        return in_a_row(
            [column(r, section, index) for r, section in zip(results, sections, strict=True)]
        )

    end = max(int(np.flatnonzero(result.frames_of(0))[-1]) + 1 for result in results)
    write_video(path, range(start, end), draw)


def in_a_row(images: list[Image.Image]) -> Image.Image:
    step = images[0].width + 4
    row = Image.new("RGB", (step * len(images) - 4, images[0].height), style.FAINT)
    for number, image in enumerate(images):
        row.paste(image, (step * number, 0))
    return row


COMPARISONS = {"models": side_by_side, "handoff": handoff, "contact": contact}
