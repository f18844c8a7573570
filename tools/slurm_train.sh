#!/usr/bin/env bash
# [GPUS=8] tools/slurm_train.sh PARTITION JOB_NAME CONFIG [WORK_DIR] [options of train.py]
# srun.sh lists the variables.
set -eu
tools=$(dirname "$0")
if [[ $# -ge 4 && $4 != -* ]]; then  # as in mmdetection; mmsegmentation has --work-dir
    set -- "${@:1:3}" "--work-dir=$4" "${@:5}"
fi

exec bash "$tools/srun.sh" "$1" "$2" "$tools/train.py" "$3" "${@:4}"
