"""Finding the datasets and their pipelines in a config."""

from collections.abc import Iterator


def sources(dataset: dict) -> Iterator[dict]:
    """The datasets inside any ConcatDataset, RepeatDataset or other wrapper."""
    inner = dataset.get("datasets") or ([dataset["dataset"]] if "dataset" in dataset else [])
    if not inner:
        yield dataset
    for each in inner:
        yield from sources(each)


def first_source(config: dict, split: str) -> dict:
    return next(sources((config.get(f"{split}_dataloader") or {}).get("dataset", {})))


def pipeline_of(config: dict, split: str) -> list[dict]:
    return first_source(config, split).get("pipeline") or []


def pipeline_for_testing(config: dict) -> list[dict]:
    return (
        pipeline_of(config, "test") or pipeline_of(config, "val") or config.get("test_pipeline", [])
    )
