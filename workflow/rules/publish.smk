PAGE_OF = {"variants": "index", "reference": "reference", "gallery": "gallery"}


wildcard_constraints:
    table="|".join(PAGE_OF),


rule validate:
    input:
        graph.records,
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
        mem_mb=graph.memory(1000),
        runtime=10,
    params:
        settings=graph.physical,
        stages=graph.stages,
        code=graph.code("validate", "press"),
    script:
        "../scripts/validate.py"


rule export_model:
    input:
        "results/{variant}/summary.json",
        "results/{variant}/frames.parquet",
    output:
        "results/{variant}/model.glb",
        "results/{variant}/moves.fold",
    log:
        "results/_logs/{variant}/export.txt",
    threads: 1
    resources:
        mem_mb=graph.memory(1000),
        runtime=10,
    params:
        code=graph.code("export_model"),
    script:
        "../scripts/export_model.py"


rule render:
    input:
        "results/{variant}/summary.json",
        "results/{variant}/frames.parquet",
    output:
        "results/{variant}/video.mp4",
    log:
        "results/_logs/{variant}/render.txt",
    threads: 1
    resources:
        mem_mb=graph.memory(1000),
        runtime=30,
    params:
        video=lambda wildcards: graph.video(wildcards.variant),
        code=graph.code("render"),
    script:
        "../scripts/render.py"


rule render_comparison:
    input:
        lambda wildcards: expand("results/{name}/summary.json", name=graph.compared(wildcards)),
    output:
        "results/_comparisons/{page}/{kind}.mp4",
    log:
        "results/_comparisons/{page}/{kind}.txt",
    threads: 1
    resources:
        mem_mb=graph.memory(1000),
        runtime=30,
    params:
        names=graph.compared,
        video=lambda wildcards: graph.video(graph.compared(wildcards)[-1]),
        code=graph.code("render_comparison"),
    script:
        "../scripts/render_comparison.py"


rule compare:
    input:
        lambda wildcards: graph.summaries(PAGE_OF[wildcards.table]),
    output:
        "results/report/{table}.parquet",
        "results/report/{table}.csv",
    log:
        "results/_logs/_report/{table}-table.txt",
    threads: 1
    resources:
        mem_mb=graph.memory(800),
        runtime=10,
    params:
        outline=lambda wildcards: graph.outline(PAGE_OF[wildcards.table]),
        code=graph.code("compare"),
    script:
        "../scripts/compare.py"


rule report:
    input:
        lambda wildcards: graph.summaries(wildcards.page),
        lambda wildcards: graph.videos(wildcards.page),
        lambda wildcards: f"results/report/{graph.outline(wildcards.page)['table']}.csv",
    output:
        "results/report/{page}.html",
    log:
        "results/_logs/_report/{page}.txt",
    threads: 1
    resources:
        mem_mb=graph.memory(1000),
        runtime=20,
    params:
        outline=lambda wildcards: graph.outline(wildcards.page),
        code=graph.code("report"),
    script:
        "../scripts/report.py"
