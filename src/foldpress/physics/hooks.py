"""MuJoCo's global callbacks, shared among models and threads and removed after each step."""

import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import mujoco

from foldpress.errors import SettingsError

Passive = Callable[[mujoco.MjModel, mujoco.MjData], None]


class _Hook:
    """Stands in for a global callback while any thread needs it, then puts the user's back."""

    def __init__(self, get: Callable[[], Any], put: Callable[[Any], None], stand_in: Any) -> None:
        self._get, self._put, self._stand_in = get, put, stand_in
        self._turn, self._lock, self._users = threading.Lock(), threading.Condition(), 0
        self._standing = False
        self.original: Any = None

    @contextmanager
    def running(self, *, needed: bool = True) -> Iterator[None]:
        """Surround a step. A step in any thread may call the stand-in, so it stays for them all."""
        with self._turn, self._lock:
            if needed and not self._standing:
                self.original, self._standing = self._get(), True
                self._put(self._stand_in)
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._standing and not self._users:
                    self._put(self.original)
                    self._standing = False
                    self._lock.notify_all()

    @contextmanager
    def absent(self) -> Iterator[None]:
        """Wait until the threads that need the stand-in are done, and keep new ones waiting."""
        with self._turn:
            with self._lock:
                self._lock.wait_for(lambda: not self._standing)
            yield


_thread = threading.local()
_materials: dict[int, Passive | None] = {}


def _on_warning(text: str) -> None:
    if (caught := getattr(_thread, "warnings", None)) is not None:
        caught.append(text)
    else:
        pass_on(text)


def _on_passive(model: mujoco.MjModel, data: mujoco.MjData) -> None:
    if material := _materials.get(id(model)):
        material(model, data)
    if _passive.original:
        _passive.original(model, data)


_warning = _Hook(mujoco.get_mju_user_warning, mujoco.set_mju_user_warning, _on_warning)
_passive = _Hook(mujoco.get_mjcb_passive, mujoco.set_mjcb_passive, _on_passive)


def pass_on(text: str) -> None:
    """Give a warning that is none of ours to the user's handler, or else print it."""
    if _warning.original:
        _warning.original(text)
    else:
        print(f"MuJoCo warning: {text}", file=sys.stderr)


@contextmanager
def caught_warnings() -> Iterator[list[str]]:
    """Collect this thread's engine warnings. An incomplete IPC step is reported in no other way."""
    caught: list[str] = []
    _thread.warnings = caught
    try:
        with _warning.running():
            yield caught
    finally:
        _thread.warnings = None


@contextmanager
def passive_forces(model: mujoco.MjModel, material: Passive | None) -> Iterator[None]:
    """Call any `material` in this model's passive stage, ahead of the user's own callback."""
    _materials[id(model)] = material
    try:
        with _passive.running(needed=material is not None):
            yield
    finally:
        del _materials[id(model)]


@contextmanager
def compiling() -> Iterator[None]:
    """Surround whatever compiles a spec, which fails while any Python callback is set.

    The compiler steps a model that Python has not seen yet, so no callback can be given it.
    """
    # A band's triangles are slivers by design, which matters only in single precision.
    warnings.filterwarnings("ignore", "flex .* has sliver triangles", module="foldpress")
    with _passive.absent():
        try:
            yield
        except ValueError as error:
            if "Python exception raised" not in str(error):
                raise
            raise SettingsError(
                "MuJoCo cannot compile a scene while a Python callback is set. Clear yours, as "
                "with mujoco.set_mjcb_control(None), and set it again after this call."
            ) from None
