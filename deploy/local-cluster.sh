#!/usr/bin/env bash
# A head and some one-CPU nodes on this machine, on loopback, until Ctrl-C.
#   deploy/local-cluster.sh [NODES] [PORT]
set -euo pipefail

count=${1:-2}
port=${2:-6379}
if [[ ! $count =~ ^[1-9][0-9]?$ || ! $port =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 [NODES, 1 to 99] [PORT]" >&2
    exit 2
fi

# Only this user can read the folder, and so the token.
folder=$(mktemp -d /tmp/league.XXXXXX)
nodes=()
trap 'kill "${nodes[@]}" 2>/dev/null || true; wait; rm -rf "$folder"' EXIT
trap 'exit 0' INT TERM
od -An -N32 -tx1 /dev/urandom | tr -d ' \n' >"$folder/token"
unset RAY_AUTH_TOKEN
export RAY_AUTH_TOKEN_PATH=$folder/token RAY_TMPDIR=$folder

# One after another, each with ports of its own: nodes that start together can collide.
start() {
    local log=$folder/node-$1.log first=$((20000 + 100 * $1))
    PYTHONUNBUFFERED=1 league node "${@:2}" --node-name="node-$1" --object-store-memory=1000000000 \
        --min-worker-port="$first" --max-worker-port=$((first + 99)) >"$log" 2>&1 &
    nodes+=("$!")
    until grep -qs "Ray runtime started" "$log"; do
        kill -0 "$!" 2>/dev/null || { cat "$log" >&2; exit 1; }
        sleep 0.5
    done
}

start 0 --head --cpus 0 -- --port="$port"
for number in $(seq "$count"); do
    start "$number" --address "127.0.0.1:$port" --cpus 1 --gpus 0 --
done

echo "The cluster is up. In another terminal:"
echo "  export RAY_AUTH_TOKEN_PATH=$folder/token"
echo "  league train connect-four --out runs/team --address 127.0.0.1:$port"
wait
