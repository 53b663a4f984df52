# Each rule declares its own memory and runtime. For an account or a partition, see docs/cluster.md.
executor: slurm
jobs: 32
# A shared file system may show a job's outputs late.
latency-wait: 60
# Most jobs take seconds, and the default is to look at them every 40.
slurm-init-seconds-before-status-checks: 5
