#!/usr/bin/env bash
# srun.sh PARTITION JOB_NAME SCRIPT [its arguments]: what slurm_train.sh and slurm_test.sh share.
# GPUS counts the processes. With GPUS_PER_NODE=0 they run on CPUs. SRUN_ARGS goes to srun.
set -eu
GPUS=${GPUS:-8}
GPUS_PER_NODE=${GPUS_PER_NODE:-$((GPUS < 8 ? GPUS : 8))}

options=(--partition="$1" --job-name="$2" --ntasks="$GPUS" --cpus-per-task="${CPUS_PER_TASK:-5}")
if ((GPUS_PER_NODE > 0)); then
    options+=(--gres="gpu:$GPUS_PER_NODE" --ntasks-per-node="$GPUS_PER_NODE")
fi

# shellcheck disable=SC2086  # SRUN_ARGS may hold several
exec srun "${options[@]}" --kill-on-bad-exit=1 ${SRUN_ARGS:-} python -u "${@:3}" --launcher slurm
