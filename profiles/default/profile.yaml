cores: all
keep-going: true
rerun-incomplete: true
# Each rule has a digest of its code among its params. Snakemake's own triggers for code and
# software would miss an edit to the package, and rerun everything after a reinstall.
rerun-triggers: [mtime, params, input]
scheduler: greedy
