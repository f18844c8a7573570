"""Checking all that is asked, then training and testing the runs that are not finished."""

import copy
import gc
import itertools
import traceback
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config
from mmengine.evaluator import Evaluator
from mmengine.registry import init_default_scope

from mmmetallo import __version__
from mmmetallo.errors import InputError
from mmmetallo.training.benchmark import settings, testing, training
from mmmetallo.training.benchmark.data import Data, inspect_data
from mmmetallo.training.benchmark.store import Trial, differences, stored_trials
from mmmetallo.training.fitting import fit_to_data
from mmmetallo.training.testing import first_batch


class Benchmark:
    """Creating one refuses whatever is known to fail, and writes nothing."""

    def __init__(
        self,
        protocol: Path,
        configs: Sequence[Path],
        *,
        out: Path,
        data_root: str | None,
        seeds: Sequence[int],
        folds: Sequence[int] | None,
        options: dict[str, Any],
    ) -> None:
        stored = stored_trials(out)
        _check_names(configs, stored)
        with settings.blaming(protocol):
            self.protocol = settings.read_protocol(protocol, data_root, options)
            self.protocol_settings = settings.protocol_settings(self.protocol)
            fit_to_data(self.protocol, recipe=settings.protocol_recipe(self.protocol))
            init_default_scope(self.protocol.default_scope)
            Evaluator(self.protocol.test_evaluator)
            every, asked = _folds(self.protocol, folds)
            self.data: dict[int | None, Data] = {
                fold: inspect_data(settings.with_fold(self.protocol, fold))
                for fold in every
                if fold in asked or fold in {trial.fold for trial in stored}
            }
            _check_folds(self.data.values())
            first = settings.with_fold(self.protocol, asked[0])
        self.models: dict[str, Config] = {}
        classes = len(self.data[asked[0]].classes)
        for path in configs:
            with settings.blaming(path):
                self.models[path.stem] = settings.read_model(path, self.protocol, options, classes)

        # Seed by seed, so that the table is whole early.
        order = itertools.product(dict.fromkeys(seeds), asked, self.models)
        trials = [Trial(out, name, seed, fold) for seed, fold, name in order]
        self.pending = [trial for trial in trials if not trial.has("result")]
        self.outdated = [trial for trial in stored if self._is_outdated(trial)]
        if self.pending:
            with settings.blaming(protocol):
                batches = first_batch(first.train_dataloader), first_batch(first.test_dataloader)
            for path in configs:
                if any(trial.name == path.stem for trial in self.pending):
                    with settings.blaming(path):
                        _try_out(self.models[path.stem], *copy.deepcopy(batches))

    def run(self) -> list[Trial]:
        """Return the runs that failed."""
        failed = []
        for number, trial in enumerate(self.pending, 1):
            print(f"Run {number} of {len(self.pending)}: {trial}", flush=True)
            try:
                self._finish(trial)
            except Exception as error:
                traceback.print_exc()
                trial.write("failure", {"error": f"{type(error).__name__}: {error}"})
                failed.append(trial)
            gc.collect()  # a runner is full of cycles
        return failed

    def _finish(self, trial: Trial) -> None:
        if trial in self.outdated:
            trial.discard()
        trial.write("settings", self._settings(trial))
        trial.path("failure").unlink(missing_ok=True)
        cfg = settings.with_fold(self.models[trial.name], trial.fold)
        training.train(trial, cfg)
        result = {"mmmetallo": __version__, **asdict(self.data[trial.fold])}
        trial.write("result", {**result, **testing.test(trial, cfg)})

    def _settings(self, trial: Trial) -> dict[str, Any]:
        """As far as this call knows them: it may not be about the run's model."""
        known = {"protocol": self.protocol_settings}
        if trial.fold in self.data:
            known["data"] = self.data[trial.fold].digests
        if trial.name in self.models:
            known |= settings.model_settings(self.models[trial.name])
        return known

    def _is_outdated(self, trial: Trial) -> bool:
        """Whether it began with other settings. Only a run with nothing to lose may have."""
        asked, stored = self._settings(trial), trial.read("settings")
        changed = list(differences({key: stored[key] for key in asked}, asked))
        has_progress = (trial.checkpoints() or trial.weights.exists()) and not trial.has("failure")
        if changed and (trial.has("result") or (has_progress and trial in self.pending)):
            raise InputError(
                f"{trial.folder} was trained with other settings or data: "
                f"{', '.join(changed[:5])}. Give another --out, or delete that folder."
            )
        return bool(changed)


def _check_names(configs: Sequence[Path], stored: list[Trial]) -> None:
    """A config's file name is its row and its folder, where case may not count."""
    names = [path.stem for path in configs]
    names += {trial.name for trial in stored} - set(names)
    folded = [name.casefold() for name in names]
    if twice := [name for name in names if folded.count(name.casefold()) > 1]:
        raise InputError(f"Two configs are named {twice[0]}. Rename one of them.")


def _folds(protocol: Config, asked: Sequence[int] | None) -> tuple[list, list]:
    """All the protocol's folds and those asked for; without any, the one fold None."""
    every: list = list(range(len(protocol.get("folds") or [])))
    if unknown := set(asked or []) - set(every):
        raise InputError(f"It has {len(every)} folds, counted from 0, and no fold {min(unknown)}.")
    return every or [None], list(dict.fromkeys(asked or every or [None]))


def _check_folds(folds: Collection[Data]) -> None:
    counts = Counter(name for fold in folds for name in set(fold.test_images))
    if twice := [name for name, count in counts.items() if count > 1]:
        raise InputError(f"{min(twice)} is in two folds, and would count twice.")


@torch.no_grad()
def _try_out(cfg: Config, train_batch: dict, test_batch: dict) -> None:
    model = testing.build_on_device(cfg)
    model(**model.data_preprocessor(train_batch, True), mode="loss")
    model.eval().test_step(test_batch)
