cores: all
keep-going: true
rerun-incomplete: true
# Each job stamps its results with its settings and a digest of its code, and the Snakefile judges
# them by that. Snakemake's other triggers would forget a result that is copied elsewhere.
rerun-triggers: [mtime]
scheduler: greedy
# Each job is a fork of one process that has loaded the libraries, and not a new Snakemake.
force-use-threads: true
logger: foldpress
