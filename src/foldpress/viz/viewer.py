"""Replay stored frames in MuJoCo's viewer."""

import os
import sys
import threading
import time
from pathlib import Path

from foldpress.errors import FoldpressError
from foldpress.records.result import Film
from foldpress.records.tables import FRAME_RATE
from foldpress.viz.shot import Camera, Shot

_SPACE, _RIGHT, _LEFT = 32, 262, 263
_VIEW = {"azimuth_deg": None, "elevation_deg": -32, "zoom": 0.8}


class Playhead:
    """Loops over the frames. Space pauses, and the arrow keys step."""

    def __init__(self, count: int) -> None:
        self.index, self._count, self._paused = 0, count, False

    def press(self, key: int) -> None:
        if key == _SPACE:
            self._paused = not self._paused
        elif key in (_LEFT, _RIGHT):
            self._paused = True
            self.index = (self.index + (1 if key == _RIGHT else -1)) % self._count

    def tick(self) -> None:
        self.index = (self.index + (not self._paused)) % self._count


def find_film(path: Path) -> Film:
    """`path` is a file of frames, or a variant's or a stage's folder."""
    if path.is_dir():
        failure = path / "failure.parquet"
        path = failure if failure.exists() else path / "frames.parquet"
    return Film.read(path)


def view(path: Path, *, web: bool = False) -> None:
    film = find_film(path)
    if failure := film.frames.header.get("failure"):
        print(f"This run stopped. {failure}")
    if web or (sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)):
        from foldpress.viz.web_viewer import serve

        serve(film, Camera.framing(film, _VIEW, 4 / 3))
    else:
        _in_a_window(film, path)


def _in_a_window(film: Film, path: Path) -> None:
    import mujoco
    import mujoco.viewer

    from foldpress.viz.display import MESHES, aim, decorate, display_model, pose

    model, playhead = display_model(film, 640, 480), Playhead(len(film.frames))
    data = mujoco.MjData(model)
    pose(model, data, Shot.of(film, 0))
    others = set(threading.enumerate())
    try:
        window = mujoco.viewer.launch_passive(
            model,
            data,
            key_callback=playhead.press,
            show_left_ui=False,
            show_right_ui=False,
        )
    except RuntimeError as error:
        raise FoldpressError(f"{error}. On macOS: mjpython -m foldpress view {path}") from None
    print("Space pauses, and the arrow keys step.", flush=True)
    try:
        aim(window.cam, Camera.framing(film, _VIEW, 4 / 3))
        while window.is_running():
            due, index = time.monotonic() + 1 / FRAME_RATE, playhead.index
            shot = Shot.of(film, index)
            with window.lock():
                pose(model, data, shot)
                window.user_scn.ngeom = 0
                decorate(window.user_scn, shot)
            for mesh in range(MESHES):
                window.update_mesh(mesh)
            clock = f"{film.frames['time_s'][index]:.2f} s"
            window.set_texts((None, None, clock, str(film.frames["phase"][index])))
            window.sync()
            playhead.tick()
            time.sleep(max(0.0, due - time.monotonic()))
    finally:
        window.close()
        # Python would otherwise shut OpenGL down while the viewer's thread is still drawing.
        for thread in set(threading.enumerate()) - others:
            thread.join(5)
