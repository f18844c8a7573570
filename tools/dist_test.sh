#!/usr/bin/env bash
# tools/dist_test.sh CONFIG CHECKPOINT GPUS [options of test.py]. Without a GPU, GPUS counts CPU processes.
set -eu
CONFIG=$1
CHECKPOINT=$2
GPUS=$3

exec python -m torch.distributed.run --nproc-per-node="$GPUS" \
    --nnodes="${NNODES:-1}" --node-rank="${NODE_RANK:-0}" \
    --master-addr="${MASTER_ADDR:-127.0.0.1}" --master-port="${PORT:-29500}" \
    "$(dirname "$0")/test.py" "$CONFIG" "$CHECKPOINT" --launcher pytorch "${@:4}"
