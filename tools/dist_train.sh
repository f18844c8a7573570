#!/usr/bin/env bash
# tools/dist_train.sh CONFIG GPUS [options of train.py]. Without a GPU, GPUS counts CPU processes.
set -eu
CONFIG=$1
GPUS=$2

exec python -m torch.distributed.run --nproc-per-node="$GPUS" \
    --nnodes="${NNODES:-1}" --node-rank="${NODE_RANK:-0}" \
    --master-addr="${MASTER_ADDR:-127.0.0.1}" --master-port="${PORT:-29500}" \
    "$(dirname "$0")/train.py" "$CONFIG" --launcher pytorch "${@:3}"
