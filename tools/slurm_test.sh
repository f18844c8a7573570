#!/usr/bin/env bash
# [GPUS=8] tools/slurm_test.sh PARTITION JOB_NAME CONFIG CHECKPOINT [options of test.py]
# srun.sh lists the variables.
set -eu
tools=$(dirname "$0")

exec bash "$tools/srun.sh" "$1" "$2" "$tools/test.py" "$3" "$4" "${@:5}"
