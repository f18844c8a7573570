"""Fitting a config to the labelled folder that it is given."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mmengine.config import Config
from mmengine.logging import print_log

from mmmetallo import datasets
from mmmetallo.compat import configs_dir
from mmmetallo.datasets.folders import LabelledFolder
from mmmetallo.datasets.pipelines import sources
from mmmetallo.errors import InputError
from mmmetallo.labels import LabelledSet, read_labelled, split_samples
from mmmetallo.recipes import Recipe, recipe_of
from mmmetallo.training.configs import STAGES, set_everywhere


def fit_to_data(
    cfg: Config, classes: Sequence[str] | None = None, recipe: Recipe | None = None
) -> None:
    """Give our datasets and the model the classes of the training folder, or else `classes`.

    Those that the config states in the training set's `metainfo` are kept.
    """
    folders = {stage: _folders(cfg, stage) for stage in STAGES}
    every = [source for own in folders.values() for source in own]
    if not every or not (classes or folders["train"]):
        return
    recipe = recipe or recipe_of(cfg.model)
    classes = classes or _stated_classes(folders["train"][0])
    unsettled = [source for source in every if not _stated_classes(source)]
    for root in {source["data_root"] for source in unsettled if Path(source["data_root"]).is_dir()}:
        alike = [source for source in unsettled if source["data_root"] == root]
        labelled = _read(alike)
        recipe.check_labels(labelled)
        _test_on_what_there_is(labelled, [each for each in folders["test"] if each in alike])
        if not classes and folders["train"][0] in alike:
            classes = _classes_of(labelled, recipe, _dataset_class(folders["train"][0]))
    if classes:
        for source in every:
            source["metainfo"] = {**(source.get("metainfo") or {}), "classes": tuple(classes)}
        set_everywhere(cfg.model, "num_classes", len(classes))


def _folders(cfg: Config, stage: str) -> list[dict]:
    loader = cfg.get(f"{stage}_dataloader")
    found = sources(loader.get("dataset", {})) if isinstance(loader, dict) else []
    return [source for source in found if _dataset_class(source)]


def _dataset_class(source: dict) -> type[LabelledFolder] | None:
    scope, _, name = str(source.get("type")).partition(".")
    return getattr(datasets, name, None) if scope == "mmmetallo" else None


def _stated_classes(source: dict) -> Sequence[str] | None:
    return (source.get("metainfo") or {}).get("classes")


def _read(alike: list[dict]) -> LabelledSet:
    """A shipped declaration describes one public set, and is dropped for any other."""
    root, declaration = Path(alike[0]["data_root"]), alike[0].get("declaration")
    if not (declaration and _is_shipped(Path(declaration))):
        return read_labelled(root, Path(declaration) if declaration else None)
    with suppress(InputError):
        labelled = read_labelled(root, Path(declaration))
        labelled.raise_if_fatal()
        return labelled
    print_log(f"{Path(declaration).name} does not describe {root}, and is left out.", "current")
    for source in alike:
        source["declaration"] = None
    return read_labelled(root)


def _is_shipped(declaration: Path) -> bool:
    """Also in a copy of the configs."""
    return Path(configs_dir(), *declaration.parts[-2:]).is_file()


def _test_on_what_there_is(labelled: LabelledSet, tested: list[dict]) -> None:
    for source in tested:
        is_named = source.get("val") or source.get("test")
        if source.get("split") == "test" and not is_named and not split_samples(labelled)["test"]:
            print_log(f"{labelled.root} has no test set, so tests use its val set.", "current")
            source["split"] = "val"


def _classes_of(
    labelled: LabelledSet, recipe: Recipe, dataset: type[LabelledFolder] | None
) -> Sequence[str]:
    """The dataset's own names and order, if the folder holds just those classes."""
    labelled.raise_if_fatal()
    found = recipe.head_classes(labelled.background, labelled.classes)
    usual = dataset.METAINFO.get("classes", ()) if dataset else ()
    if len(usual) == len(found):
        with suppress(InputError):
            labelled.with_classes(usual[-len(labelled.classes) :], labelled.background)
            return usual
    return found
