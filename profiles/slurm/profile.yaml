# snakemake --profile profiles/slurm, after: pip install '.[slurm]'
# profiles/default still applies. Each rule states its own threads, memory and run time.
executor: slurm
jobs: 200
local-cores: 1
latency-wait: 60
# A job that is killed is submitted again with more memory and time, and resumes from its snapshot.
retries: 2
# default-resources:
#   slurm_partition: my_partition
#   slurm_account: my_account
