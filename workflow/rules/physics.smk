from foldpress.studies.physics.plan import CASES


localrules:
    physics,


rule physics:
    input:
        "results/report/physics.html",


rule physics_case:
    input:
        outdated=graph.outdated(lambda: rules.physics_case),
    output:
        "results/_physics/{case}.parquet",
    log:
        "results/_logs/_physics/{case}.txt",
    wildcard_constraints:
        case="|".join(CASES),
    threads: 1
    resources:
        mem_mb=graph.growing(1000),
        runtime=graph.growing(20),
    params:
        case=lambda wildcards: CASES[wildcards.case],
        code=graph.code("physics_case"),
    run:
        graph.run("physics_case", input, output, params, wildcards, log)


rule physics_report:
    input:
        expand("results/_physics/{case}.parquet", case=CASES),
        outdated=graph.outdated(lambda: rules.physics_report),
    output:
        "results/report/physics.html",
        "results/report/physics/exact.png",
        "results/report/physics/loads.png",
        "results/report/physics/creases.png",
    log:
        "results/_logs/_physics/report.txt",
    threads: 1
    resources:
        mem_mb=graph.growing(800),
        runtime=graph.growing(10),
    params:
        code=graph.code("physics_report"),
    run:
        graph.run("physics_report", input, output, params, wildcards, log)
