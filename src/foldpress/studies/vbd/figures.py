"""The page, the figure and the video that compare MuJoCo with VBD."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from matplotlib.collections import LineCollection
from PIL import Image, ImageDraw

from foldpress.records.result import Film
from foldpress.records.tables import Log
from foldpress.sheet.cross_section import CrossSection
from foldpress.viz import charts, style
from foldpress.viz.pages import write_page
from foldpress.viz.painters import make_painter
from foldpress.viz.panel import draw_section, font
from foldpress.viz.shot import Camera, Shot
from foldpress.viz.video import in_a_row, write_video

_WIDTH, _HEADER, _VIEW, _STRIP = 540, 48, 320, 200  # pixels
_LOOK = {"azimuth_deg": 200, "elevation_deg": -24, "zoom": 1}


def draw_video(runs: Sequence[Path], path: Path) -> None:
    """The runs from left to right, under one camera."""
    films = [Film.read(run) for run in runs]
    camera, section = (
        Camera.framing(films[-1], _LOOK, _WIDTH / _VIEW),
        CrossSection(films[0].folds[0]),
    )
    top = max(film.positions_m[..., 2].max() for film in films)
    span = 1.05 * top * _WIDTH / (_STRIP - 24)

    with closing(make_painter("auto", films[0], _WIDTH, _VIEW, quick=True)) as painter:

        def column(film: Film, index: int) -> Image.Image:
            image = Image.new("RGB", (_WIDTH, _HEADER + _VIEW + _STRIP), style.PANEL)
            image.paste(Image.fromarray(painter.paint(Shot.of(film, index), camera)), (0, _HEADER))
            positions, window = film.positions_m[index], (-span / 2, span / 2)
            strip = draw_section(section, positions, (_WIDTH, _STRIP), window)
            image.paste(strip, (0, _HEADER + _VIEW))
            pen, frames = ImageDraw.Draw(image), film.frames
            strength, clock = frames["grip_strength"][index], f"{frames['time_s'][index]:.2f} s"
            grips = "holding" if strength == 1 else "letting go" if strength else "open"
            pen.text((10, 14), frames.header["label"], style.INK, font(15), "lm")
            pen.text((_WIDTH - 10, 14), clock, style.INK, font(15), "rm")
            pen.text((10, 35), f"grips {grips}", style.FAINT, font(12), "lm")
            return image

        write_video(
            path, range(len(films[0].frames)), lambda i: in_a_row([column(f, i) for f in films])
        )


def draw_figure(films: Sequence[Film], distances: Log, path: Path) -> None:
    """`films` are the VBD runs from coarse to fine, then MuJoCo's."""
    figure, (*shapes, history) = charts.grid(3, 3, (3.9, 3.5))
    times, release = distances["time_s"], films[0].settings["release_s"]
    section = CrossSection(films[0].folds[0])
    moments = {"Held": int(np.abs(times - release).argmin()), "Released": len(times) - 1}
    for axes, (name, index) in zip(shapes, moments.items(), strict=True):
        for number, film in enumerate(films):
            lines = LineCollection(
                list(1000 * section.segments(film.positions_m[index], in_place=True)),
                color=style.INK if film is films[-1] else charts.colour(number),
                linewidth=0.9 if film is films[-1] else 2.2,
                label=film.frames.header["label"],
            )
            axes.add_collection(lines)
        axes.set_aspect("equal", adjustable="datalim")
        axes.autoscale()
        axes.set_title(f"{name}, at {times[index]:g} s", fontsize=10)
        axes.set(xlabel="From the edge of the base, mm", ylabel="Height, mm")
    shapes[0].legend(frameon=False, fontsize=8, loc="upper left")
    pairs = distances.header["pairs"]
    for number, (pair, values) in enumerate(zip(pairs, distances["largest_mm"].T, strict=True)):
        last = pair is pairs[-1]
        label = "Finest VBD to MuJoCo" if last else f"{pair['labels'][0]} to the next"
        history.plot(times, values, color=style.INK if last else charts.colour(number), label=label)
    history.axvline(release, color=style.FAINT, linestyle=":", linewidth=1)
    history.set_title("Largest distance between sections", fontsize=10)
    history.set(xlabel="Time, s", ylabel="mm", yscale="log")
    history.set_ylim(1e-3, 30 * history.get_ylim()[1])  # room for the legend
    history.legend(frameon=False, fontsize=8, loc="upper left")
    charts.save(figure, path)


def write_report(runs: Sequence[Path], distances: Path, figure: Path, page: Path) -> None:
    films, log = [Film.read(run) for run in runs], Log.read(distances, "distances")
    draw_figure(films, log, figure)
    facts = {key: log.header[key] for key in ("runs", "pairs", "tolerance_mm", "converged")}
    write_page(page, "vbd.html", settings=films[0].settings, **facts)
