PAGE_OF = {"variants": "index", "reference": "reference", "gallery": "gallery"}


wildcard_constraints:
    table="|".join(PAGE_OF),


rule validate:
    input:
        graph.records,
        outdated=graph.outdated(lambda: rules.validate),
    output:
        "results/{variant}/summary.json",
        "results/{variant}/frames.parquet",
        "results/{variant}/steps.parquet",
        "results/{variant}/pre_press.npz",
        "results/{variant}/final.npz",
        "results/{variant}/sheet.obj",
        "results/{variant}/folded.obj",
        "results/{variant}/sheet.fold",
    log:
        "results/_logs/{variant}/validate.txt",
    threads: 1
    resources:
        mem_mb=graph.growing(1000),
        runtime=graph.growing(10),
    params:
        settings=graph.physical,
        stages=graph.stages,
        code=graph.code("validate", "stage"),
    run:
        graph.run("validate", input, output, params, wildcards, log)


rule export_model:
    input:
        "results/{variant}/summary.json",
        "results/{variant}/frames.parquet",
        outdated=graph.outdated(lambda: rules.export_model),
    output:
        "results/{variant}/model.glb",
        "results/{variant}/moves.fold",
    log:
        "results/_logs/{variant}/export.txt",
    threads: 1
    resources:
        mem_mb=graph.growing(1000),
        runtime=graph.growing(10),
    params:
        code=graph.code("export_model"),
    run:
        graph.run("export_model", input, output, params, wildcards, log)


rule render:
    input:
        "results/{variant}/summary.json",
        "results/{variant}/frames.parquet",
        outdated=graph.outdated(lambda: rules.render),
    output:
        "results/{variant}/video.mp4",
    log:
        "results/_logs/{variant}/render.txt",
    threads: 1
    resources:
        mem_mb=graph.growing(1000),
        runtime=graph.growing(30),
    params:
        video=lambda wildcards: graph.video(wildcards.variant),
        code=graph.code("render"),
    run:
        graph.run("render", input, output, params, wildcards, log)


rule render_comparison:
    input:
        lambda wildcards: expand("results/{name}/summary.json", name=graph.compared(wildcards)),
        outdated=graph.outdated(lambda: rules.render_comparison),
    output:
        "results/_comparisons/{page}/{kind}.mp4",
    log:
        "results/_comparisons/{page}/{kind}.txt",
    threads: 1
    resources:
        mem_mb=graph.growing(1000),
        runtime=graph.growing(30),
    params:
        names=graph.compared,
        video=lambda wildcards: graph.video(graph.compared(wildcards)[-1]),
        code=graph.code("render_comparison"),
    run:
        graph.run("render_comparison", input, output, params, wildcards, log)


rule compare:
    input:
        lambda wildcards: graph.summaries(PAGE_OF[wildcards.table]),
        outdated=graph.outdated(lambda: rules.compare),
    output:
        "results/report/{table}.parquet",
        "results/report/{table}.csv",
    log:
        "results/_logs/_report/{table}-table.txt",
    threads: 1
    resources:
        mem_mb=graph.growing(800),
        runtime=graph.growing(10),
    params:
        outline=lambda wildcards: graph.outline(PAGE_OF[wildcards.table]),
        code=graph.code("compare"),
    run:
        graph.run("compare", input, output, params, wildcards, log)


rule report:
    input:
        lambda wildcards: graph.summaries(wildcards.page),
        lambda wildcards: graph.videos(wildcards.page),
        lambda wildcards: f"results/report/{graph.outline(wildcards.page)['table']}.csv",
        outdated=graph.outdated(lambda: rules.report),
    output:
        "results/report/{page}.html",
    log:
        "results/_logs/_report/{page}.txt",
    threads: 1
    resources:
        mem_mb=graph.growing(1000),
        runtime=graph.growing(20),
    params:
        outline=lambda wildcards: graph.outline(wildcards.page),
        code=graph.code("report"),
    run:
        graph.run("report", input, output, params, wildcards, log)
