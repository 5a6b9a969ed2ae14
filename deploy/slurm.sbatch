#!/usr/bin/env bash
# Train on every node of a Slurm allocation. The arguments go to `league train`, which must be on
# the PATH of each node. Submitting the same line again resumes the run.
#   sbatch deploy/slurm.sbatch connect-four --out /shared/runs/team --minutes 230
#SBATCH --job-name=league
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --signal=B:TERM@120
set -euo pipefail

RAY_AUTH_TOKEN=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')
export RAY_AUTH_TOKEN
# This script runs on the first node. Debian and Ubuntu often map its name to 127.0.1.1, which no
# other node can reach. On a node with several networks, set LEAGUE_HEAD_IP.
addresses=$(getent ahostsv4 "$(hostname)" | cut -d' ' -f1; hostname -I | tr ' ' '\n') || true
head=${LEAGUE_HEAD_IP:-$(awk '/^[0-9.]+$/ && !/^127\./ {print; exit}' <<<"$addresses")}
head=${head:-127.0.0.1}
port=$((20000 + SLURM_JOB_ID % 10000))
cpus=$SLURM_CPUS_PER_TASK

# Two of the head's CPUs are left to the trainer and the learner.
league node --head --ip "$head" --cpus $((cpus > 2 ? cpus - 2 : 0)) -- \
    --port="$port" --include-dashboard=false &
nodes=("$!")
trap 'kill "${nodes[@]}" 2>/dev/null || true; wait' EXIT
others=$((SLURM_JOB_NUM_NODES - 1))
if ((others > 0)); then
    srun --nodes="$others" --ntasks="$others" --cpus-per-task="$cpus" --exclude="$SLURMD_NODENAME" \
        --kill-on-bad-exit=0 --wait=0 league node --address "$head:$port" --cpus "$cpus" &
    nodes+=("$!")
fi

for _ in {1..60}; do
    [[ $(ray status --address "$head:$port" 2>/dev/null) == *node_* ]] && break
    sleep 2
done
league train "$@" --address "$head:$port" --set cluster.wait_seconds=300 &
trainer=$!
# Slurm's warning reaches this script alone. Passed on, it has the trainer save and stop.
trap 'kill "$trainer"' TERM
wait "$trainer" || wait "$trainer"
