from foldpress.errors import SettingsError
from foldpress.studies.vbd import plan as vbd_plan
from foldpress.pipeline.graph import stop

VBD_RUNS = [f"results/_vbd/vbd-{refinement.name}.parquet" for refinement in vbd_plan.REFINEMENTS]


def newton_installed(wildcards):
    """No input. It runs while the graph is laid out, so a missing extra stops before any job."""
    try:
        vbd_plan.require_newton()
    except SettingsError as error:
        stop(error)
    return []


localrules:
    vbd,


rule vbd:
    input:
        "results/report/vbd.html",


rule vbd_run_mujoco:
    input:
        outdated=graph.outdated(lambda: rules.vbd_run_mujoco),
    output:
        "results/_vbd/mujoco.parquet",
    log:
        "results/_logs/_vbd/mujoco.txt",
    threads: 1
    resources:
        mem_mb=graph.growing(1000),
        runtime=graph.growing(10),
    params:
        settings=vbd_plan.SETTINGS,
        code=graph.code("vbd_mujoco"),
    run:
        graph.run("vbd_mujoco", input, output, params, wildcards, log)


rule vbd_run_newton:
    input:
        newton_installed,
        outdated=graph.outdated(lambda: rules.vbd_run_newton),
    output:
        "results/_vbd/vbd-{refinement}.parquet",
    log:
        "results/_logs/_vbd/vbd-{refinement}.txt",
    wildcard_constraints:
        refinement="|".join(refinement.name for refinement in vbd_plan.REFINEMENTS),
    threads: 1
    resources:
        mem_mb=graph.growing(2500),
        runtime=graph.growing(60),
    params:
        settings=vbd_plan.SETTINGS,
        code=graph.code("vbd_newton"),
    run:
        graph.run("vbd_newton", input, output, params, wildcards, log)


rule vbd_compare:
    input:
        vbd=VBD_RUNS,
        mujoco="results/_vbd/mujoco.parquet",
        outdated=graph.outdated(lambda: rules.vbd_compare),
    output:
        "results/_vbd/distances.parquet",
    log:
        "results/_logs/_vbd/compare.txt",
    threads: 1
    resources:
        mem_mb=graph.growing(800),
        runtime=graph.growing(10),
    params:
        code=graph.code("vbd_compare"),
    run:
        graph.run("vbd_compare", input, output, params, wildcards, log)


rule vbd_render:
    input:
        VBD_RUNS[-1],
        "results/_vbd/mujoco.parquet",
        outdated=graph.outdated(lambda: rules.vbd_render),
    output:
        "results/report/vbd/side_by_side.mp4",
    log:
        "results/_logs/_vbd/render.txt",
    threads: 1
    resources:
        mem_mb=graph.growing(1000),
        runtime=graph.growing(20),
    params:
        code=graph.code("vbd_render"),
    run:
        graph.run("vbd_render", input, output, params, wildcards, log)


rule vbd_report:
    input:
        runs=[*VBD_RUNS, "results/_vbd/mujoco.parquet"],
        distances="results/_vbd/distances.parquet",
        video="results/report/vbd/side_by_side.mp4",
        outdated=graph.outdated(lambda: rules.vbd_report),
    output:
        page="results/report/vbd.html",
        figure="results/report/vbd/sections.png",
    log:
        "results/_logs/_vbd/report.txt",
    threads: 1
    resources:
        mem_mb=graph.growing(800),
        runtime=graph.growing(10),
    params:
        code=graph.code("vbd_report"),
    run:
        graph.run("vbd_report", input, output, params, wildcards, log)
