"""The `foldpress` command: the pipeline in any folder, a starter config, and the viewer."""

import hashlib
import json
import sys
from collections.abc import Sequence
from functools import reduce
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from foldpress.errors import FoldpressError, SettingsError

if TYPE_CHECKING:
    from foldpress.pipeline.study import Study

USAGE = """\
usage: foldpress [run] [TARGET ...] [SNAKEMAKE FLAGS]
       foldpress init
       foldpress plan [VARIANT ...] [--configfile FILE] [--config KEY=VALUE]
       foldpress fit droop_mm=NUMBER opening_deg=NUMBER [KEY=VALUE ...]
       foldpress view PATH [--web]
       foldpress demos ENVIRONMENT --out FOLDER [--episodes N]
       foldpress eval ENVIRONMENT --policy FILE.py:FUNCTION [--episodes N]

run   Build results/ in this folder, with ./config.yaml if there is one. Targets and flags go to
      Snakemake: try -n, -R press, --configfile FILE, --config tool.load_n=2 or
      results/<variant>/summary.json.
init  Write a commented config.yaml to start from.
plan  Draw each move as a diagram, with no physics, in results/_plans/<variant>.png.
fit   Print the settings of a real sheet, from the droop of a strip and the opening of a crease. The
      other keys are overhang_mm (100), after_s (10), preset (copy), grammage_gsm and thickness_mm.
view  Replay results/<variant>, or a stage's frames.parquet or failure.parquet, in MuJoCo's viewer.
      With --web, or where there is no screen, it is served to a browser.
demos Record the expert in an environment, as a LeRobot data set. The same command resumes.
eval  Score a policy on fixed seeds. Both have more options, which --help after them lists.
"""
_STARTER_VARIANTS = """\
# Each variant is a set of overrides of any setting above, and all of them are built and compared.
variants:
  my_fold: {}
  # on_copy_paper:
  #   paper: {preset: copy}

# A sweep makes a variant of every combination of some values.
# sweeps:
#   loads:
#     vary: {tool.load_n: [0.5, 1, 2], paper.preset: [copy, kami]}
"""


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        match list(sys.argv[1:] if arguments is None else arguments):
            case ["-h" | "--help"] | ["init" | "plan" | "fit" | "view" | "run", "-h" | "--help"]:
                print(USAGE, end="")
            case ["--version"]:
                print(f"foldpress {version('foldpress')}")
            case ["init"]:
                _init()
            case ["plan", *rest]:
                _plan(rest)
            case ["fit", *entries] if entries:
                _fit(entries)
            case ["view", path] | ["view", path, "--web"] | ["view", "--web", path] as given:
                from foldpress.viz.viewer import view

                view(Path(path), web="--web" in given)
            case ["demos" | "eval" as command, *rest]:
                _episodes(command, rest)
            case ["init" | "fit" | "view", *_]:
                raise SettingsError(USAGE.rstrip())
            case ["run", *rest] | [*rest]:
                return _run(rest)
    except FoldpressError as error:
        print(f"foldpress: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _pipeline() -> Path:
    """The folder with the Snakefile: inside a wheel, or at the root of a checkout."""
    package = Path(__file__).resolve().parent
    return package / "_workflow" if (package / "_workflow").is_dir() else package.parents[1]


def _init() -> None:
    from foldpress.records.files import write_text

    target = Path("config.yaml")
    if target.exists():
        raise SettingsError(f"{target}: is here already, and was left as it is")
    settings = (_pipeline() / "config.yaml").read_text(encoding="utf-8").split("# Each variant")[0]
    settings = settings.replace("mesh: {kind: auto,", "mesh: {kind: graded,")  # the fast one
    write_text(target, settings + _STARTER_VARIANTS)
    print(f"Wrote {target}. Edit it, then run: foldpress")


def _fit(entries: list[str]) -> None:
    import yaml

    from foldpress.config.fitting import fitted_paper

    values = dict(entry.partition("=")[::2] for entry in entries)
    settings = {"paper": fitted_paper(values), "memory": {"law": "elastoplastic"}}
    print(yaml.safe_dump(settings, sort_keys=False), end="")


def _episodes(command: str, arguments: list[str]) -> None:
    from foldpress.pipeline.pool import get_ready

    get_ready("foldpress.envs.folding", "foldpress.envs.demos")
    from foldpress.envs.commands import run

    print(run(command, arguments))


def _plan(arguments: list[str]) -> None:
    names, study, _ = _study(arguments, checked=False)
    from foldpress.origami.blank import flat_sheet
    from foldpress.pipeline.geometry import motions

    drawn: dict[object, Path] = {}
    for name in names or study.build:
        path = Path("results", "_plans", f"{name}.png")
        try:
            study.plan(name)
        except SettingsError as error:
            if name not in study.settings or not study.blank(name):
                raise
            _draw_plan(study, name, flat_sheet(study.settings[name].sheet.model_dump()), (), path)
            raise SettingsError(f"{error}\nThe blank alone is drawn in {path}") from None
        model = study.settings[name].sheet, study.settings[name].folds
        if names or model not in drawn:
            drawn[model] = path
            _draw_plan(study, name, motions(*model)[0].before, motions(*model), path)
        print(f"{name}: {drawn[model]}")


def _draw_plan(study: "Study", name: str, flat: Any, made: Any, path: Path) -> None:
    """Matplotlib is slow to import, and a refusal need not wait for it."""
    from foldpress.viz.charts import save
    from foldpress.viz.diagrams import plan_figure

    for notice in study.notices([name]):
        print(f"foldpress: {notice}", file=sys.stderr)
    blank = study.blank(name)
    save(plan_figure(flat, made, blank.ignored if blank else None), path)


def _run(arguments: list[str]) -> int:
    from foldpress.pipeline.workers import warm_up

    warm_up()
    pipeline = _pipeline()
    rest, _, merged = _study(arguments)
    command = [*rest, "--snakefile", str(pipeline / "Snakefile")]
    if not any(argument.startswith("--workflow-profile") for argument in rest):
        command += ["--workflow-profile", str(pipeline / "profiles" / "default")]
    if merged:
        command += ["--configfile", str(_stored(merged))]
    import snakemake.cli

    sys.argv = ["snakemake", *command]
    return int(snakemake.cli.main(command) or 0)


def _take(flags: tuple[str, ...], arguments: list[str]) -> tuple[list[str], list[str]]:
    """The values that follow one of some flags, and all the other arguments."""
    values, rest, taking = [], [], False
    for argument in arguments:
        flag, _, value = argument.partition("=")
        if flag in flags:
            values += [value] if value else []
            taking = not value
        elif taking and not argument.startswith(("-", "results/")):
            values.append(argument)
        else:
            taking = False
            rest.append(argument)
    return values, rest


def _study(
    arguments: list[str], *, checked: bool = True
) -> tuple[list[str], "Study", dict[str, Any]]:
    """The other arguments, the study, and the user's part of its settings.

    They are read and checked here, since Snakemake takes seconds even to start.
    """
    from foldpress.config.reading import merge, read_config, read_configs, read_entry
    from foldpress.pipeline.study import Study, wanted_by

    files, rest = _take(("--configfile", "--configfiles"), arguments)
    entries, rest = _take(("--config", "-C"), rest)
    local, defaults = Path("config.yaml"), _pipeline() / "config.yaml"
    base = read_config(local) if local.exists() and local.resolve() != defaults else {}
    given = reduce(merge, map(read_entry, entries), read_configs([*map(Path, files)]))
    merged = merge(base, given)
    if wanted := wanted_by(given) or wanted_by(base):
        merged["build"] = wanted
    return rest, Study(read_config(defaults), merged, checked=checked), merged


def _stored(settings: dict[str, Any]) -> Path:
    from foldpress.records.files import write_text

    text = json.dumps(settings, ensure_ascii=False)
    path = Path(".snakemake", "foldpress", f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.json")
    write_text(path, text)
    return path.resolve()
