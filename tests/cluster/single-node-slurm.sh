#!/usr/bin/env bash
# Run the demo through a real Slurm of one node, as the run `slurm-check`. See docs/cluster.md.
#
#   sudo tests/cluster/single-node-slurm.sh ['methods=[random,visits]' ...]
#
# The daemons live in namespaces of their own: they see loopback alone, leave /etc and /run as
# they are, and end with this script.
set -euo pipefail
script=$(realpath "$0")
cd "$(dirname "$script")/../.."
export PATH=$PWD/.venv/bin:$PATH:/usr/sbin

fail() {
  echo "$1" >&2
  exit 1
}

# Inside the new namespaces, this script is the first process.
if [ $$ -ne 1 ] || [ -z "${UNMASK_OWN_NAMESPACES:-}" ]; then
  [ "$(id -u)" -eq 0 ] || fail "Namespaces and Slurm's daemons need root. Use sudo."
  hash slurmctld slurmd munged ip || fail "Install them: apt-get install slurm-wlm munge iproute2"
  hash snakemake || fail "Run 'make env' first."
  UNMASK_OWN_NAMESPACES=1 exec unshare --net --mount --uts --ipc --pid --mount-proc --kill-child \
    "$script" "$@"
fi

hostname localhost
ip link set lo up
# The resolver gives Slurm no IPv4 address while 127.0.0.1 is the only one.
ip address add 127.0.0.2/8 dev lo
# SLURM_CONF would not reach the srun inside a job, so the file must be in its default place.
mount -t tmpfs -o mode=755 tmpfs /etc/slurm
mount -t tmpfs -o mode=755 tmpfs /run
mkdir -p /run/munge /run/slurm/{state,spool}

cat >/etc/slurm/slurm.conf <<CONF
ClusterName=check
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
StateSaveLocation=/run/slurm/state
SlurmdSpoolDir=/run/slurm/spool
SlurmctldLogFile=/run/slurm/slurmctld.log
SlurmdLogFile=/run/slurm/slurmd.log
MinJobAge=3600
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
$(slurmd -C | head -1) NodeAddr=127.0.0.1
PartitionName=main Nodes=localhost Default=YES State=UP
CONF

mungekey --create --keyfile /run/munge/key
munged --key-file /run/munge/key --log-file /run/munge/log --seed-file /run/munge/seed
slurmctld
slurmd
timeout 60 srun --mem=10 true || fail "Slurm did not start: $(tail /run/slurm/*.log)"

snakemake --profile profiles/slurm --slurm-no-account --slurm-status-command squeue --forceall \
  --configfile config/demo.yaml --config run=slurm-check "$@"

# Snakemake's success alone would not show where the jobs ran.
jobs=$(scontrol --oneliner show jobs | grep 'Comment=rule_')
sed -E 's/.*(JobState=\S+).*(TimeLimit=\S+).*(MinMemoryNode=\S+).*Comment=rule_(\S+).*/\4 \1 \2 \3/' \
  <<<"$jobs"
completed=$(grep -c 'JobState=COMPLETED' <<<"$jobs")
expected=$(find results/slurm-check/notebooks data/derived/slurm-check -name '*.ipynb' -o -name '*.pickle' | wc -l)
[ "$completed" -eq "$expected" ] || fail "Slurm completed $completed jobs, and not $expected."
[ -s results/slurm-check/report.html ] || fail "The run wrote no report."
echo "Slurm completed all $completed jobs. The report is results/slurm-check/report.html."
