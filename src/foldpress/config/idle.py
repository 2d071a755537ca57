"""Settings that the others leave with no effect. One that has its default says nothing."""

from collections.abc import Iterator

from foldpress.config.reading import flatten
from foldpress.config.sections import Settings, SheetSize
from foldpress.errors import SettingsError

_USUAL = flatten(Settings().model_dump(mode="json"))
_SIZE = "sheet.width_mm sheet.height_mm"
_OF_REAL_CREASES = (
    "paper.origami_length_mm paper.spring_back_deg paper.yield_deg paper.setting_force_n_m "
    "paper.ageing_deg paper.creep paper.fatigue paper.score_ratio paper.score_moment_n"
)
_OF_GRIPS = (
    "grips. tool.shape tool.radius_mm tool.speed_mm_s tool.friction tool.patience_s "
    "stages.fold.collision_radius_mm stages.press.collision_radius_mm "
    "stages.release.collision_radius_mm stages.press.radius_ramp_s stages.press.control_s"
)


def idle_keys(settings: Settings) -> dict[str, str]:
    """By dotted key, why each has no effect. The reason is empty for one that has its default."""
    return _changed(settings, _conditions(settings))


def _conditions(own: Settings) -> Iterator[tuple[bool, str, str]]:
    """Whether some keys are idle, how those keys begin, and why."""
    paper, memory, stages = own.paper, own.memory, own.stages
    yield own.hands.robots, _OF_GRIPS, "robot hands fold with their own fingers"
    yield not own.hands.robots, "hands.seed", "only robot hands draw anything from it"
    yield bool(own.sheet.outline_mm), _SIZE, "sheet.outline_mm gives the size"
    yield True, "sheet.lines.", "no drawing is named"
    yield True, "sheet.join_mm", "sheet.pattern names no file"
    yield not own.sheet.glue_mm, "paper.glue_kpa sheet.glue_side", "the sheet has no glue"
    yield (
        len(own.folds) == 1 and own.folds[0].kind == "valley",
        "stages.release.between_s",
        "there is one motion",
    )
    yield own.grips.let_go != "timer", "grips.timer_", "grips.let_go is not timer"
    yield bool(own.tool.load_n), "tool.patience_s", "only a load of auto rises"
    yield not paper.slack, "paper.compression_strength_n_m", "a linear membrane is never crushed"
    yield paper.grain is None, "paper.grain_ratio", "paper.grain_deg gives no grain"
    yield (
        memory.law != "elastoplastic" and paper.crease_law(memory) == "reference",
        _OF_REAL_CREASES,
        "it belongs to memory.law: elastoplastic, and this paper has the reference's rule",
    )
    yield not memory.deep_press, "paper.crease_retention", "memory.deep_press is false"
    yield (
        paper.forces == "external" and not paper.youngs_modulus_gpa,
        "paper.poisson",
        "the law of paper.forces: external has none",
    )
    yield (
        stages.fold.collision_radius_mm == stages.press.collision_radius_mm,
        "stages.press.radius_ramp_s",
        "the carry and the press have the same collision radius",
    )


def idle_beside_pattern(given: SheetSize, *, drawn: bool) -> dict[str, str]:
    """The keys of a `sheet` that a pattern file leaves idle, which may be a `drawn` one."""
    conditions = [
        (True, "sheet.outline_mm sheet.cuts_mm sheet.scores_mm", "the pattern gives the lines"),
        (not drawn, "sheet.lines.", "only the lines of an SVG or DXF drawing need it"),
        (not given.pattern, "sheet.join_mm", "sheet.pattern names no file"),
    ]
    return _changed(Settings(sheet=given), iter(conditions))


def _changed(given: Settings, conditions: Iterator[tuple[bool, str, str]]) -> dict[str, str]:
    ours = flatten(given.model_dump(mode="json"))
    return {
        key: why * (value != _USUAL.get(key))
        for idle, starts, why in conditions
        if idle
        for key, value in ours.items()
        if key.startswith(tuple(starts.split()))
    }


def refuse(idle: dict[str, str], where: str = "") -> None:
    for key, why in idle.items():
        if why:
            raise SettingsError(f"{key}: has no effect, since {why}. Leave it out.{where}")
