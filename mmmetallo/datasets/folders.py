"""Datasets over any folder that `mmmetallo check` reads."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from mmengine.dataset import BaseDataset

from mmmetallo.errors import InputError
from mmmetallo.imaging.draw import IGNORED, class_colours
from mmmetallo.labels import LabelledSet, Sample, read_labelled, split_samples
from mmmetallo.labels.discovery.grouping import names_by_alias, names_matching
from mmmetallo.registry import DATASETS


class LabelledFolder(BaseDataset):
    """The `split` ("train", "val", "test" or "all") of the labelled folder `data_root`.

    Classes come from the labels, in the order of `metainfo["classes"]` where that is given.
    A pipeline's stock loaders give way to ours, which read 16-bit files, data bars and every
    label format. Configs keep the stock names because the Inferencers look for them.

    `val` and `test` list image names or patterns such as "strip1_*". They take the place of the
    folder's own validation set, and nothing else is held out at random. With `val` alone, the
    folder's own validation set is the test set if it has no other. With `test`, as for a fold,
    it is trained on. The folder's own test images are never trained on.
    """

    LOADERS: ClassVar[dict[str, str]] = {"LoadImageFromFile": "mmmetallo.LoadMicrograph"}
    IF_MISSING = "Give the folder of labelled images with --data-root."

    def __init__(
        self,
        *,
        data_root: str,
        split: str = "train",
        declaration: str | None = None,
        val: Sequence[str] = (),
        test: Sequence[str] = (),
        pipeline: Sequence[dict] = (),
        **kwargs: Any,
    ) -> None:
        self.split, self.declaration = split, declaration
        self.named = {"val": val, "test": test}
        super().__init__(
            data_root=data_root,
            pipeline=[self._with_own_loader(step) for step in pipeline],
            serialize_data=False,
            **kwargs,
        )

    def _with_own_loader(self, step: dict) -> dict:
        loader = self.LOADERS.get(str(step["type"]).rpartition(".")[2])
        return {"type": loader} if loader else step

    def load_data_list(self) -> list[dict]:
        if not Path(str(self.data_root)).is_dir():
            raise InputError(f"There is no folder {self.data_root}. {self.IF_MISSING}")
        declaration = Path(self.declaration) if self.declaration else None
        labelled = self._settle_classes(read_labelled(Path(str(self.data_root)), declaration))
        labelled.raise_if_fatal()
        splits = {**self._split(labelled), "all": labelled.samples}
        self.samples = splits.get(self.split, [])
        if not self.samples:
            raise InputError(f"{self.data_root} has no images for the split {self.split!r}.")
        colours = class_colours(len(self._metainfo["classes"])).tolist()
        self._metainfo.setdefault("palette", [tuple(colour) for colour in colours])
        return [
            {"img_id": index, "img_path": str(sample.field.path), **self._describe(sample)}
            for index, sample in enumerate(self.samples)
        ]

    def _split(self, labelled: LabelledSet) -> dict[str, list[Sample]]:
        if not any(self.named.values()):
            return split_samples(labelled)
        val, test = (self._find(split, labelled.samples) for split in self.named)
        given = split_samples(labelled, val_share=0)
        test = test or given["test"] or [sample for sample in given["val"] if sample not in val]
        if both := [sample.name for sample in val if sample in test]:
            raise InputError(f"{both[0]} of {self.data_root} is under `val`, but is a test image.")
        held_out = {*val, *test, *given["test"]}
        train = [sample for sample in labelled.samples if sample not in held_out]
        return {"train": train, "val": val, "test": test}

    def _find(self, split: str, samples: list[Sample]) -> list[Sample]:
        patterns, names = self.named[split], set()
        by_alias = names_by_alias(sample.field.file for sample in samples)
        for pattern in [patterns] if isinstance(patterns, str) else patterns:
            if not (matched := names_matching(str(pattern), by_alias)):
                raise InputError(
                    f"{pattern!r} under `{split}` matches no labelled image of {self.data_root}."
                )
            names.update(matched)
        return [sample for sample in samples if sample.field.file in names]

    def prepare_data(self, index: int) -> Any:
        info = self.get_data_info(index)
        return self.pipeline({**info, "sample": self.samples[info["img_id"]]})

    def _settle_classes(self, labelled: LabelledSet) -> LabelledSet:
        raise NotImplementedError

    def _describe(self, sample: Sample) -> dict:
        return {"height": sample.frame[0], "width": sample.frame[1]}  # for aspect-ratio samplers


@DATASETS.register_module()
class SegmentationFolder(LabelledFolder):
    """Its classes begin with the matrix."""

    LOADERS: ClassVar = {**LabelledFolder.LOADERS, "LoadAnnotations": "mmmetallo.LoadMask"}

    def _settle_classes(self, labelled: LabelledSet) -> LabelledSet:
        own = (labelled.background, *labelled.classes)
        background, *classes = self._metainfo.setdefault("classes", own)
        return labelled.with_classes(classes, background)

    def get_cat_ids(self, index: int) -> list[int]:
        """The classes in an image, for `ClassBalancedDataset`."""
        mask = self.samples[self.get_data_info(index)["img_id"]].read_mask()
        return np.flatnonzero(np.bincount(mask.ravel())[:IGNORED]).tolist()


@DATASETS.register_module()
class InstanceFolder(SegmentationFolder):
    """Numbered objects, from id images, boundary tracings, outlines or a mask's regions."""

    LOADERS: ClassVar = {**LabelledFolder.LOADERS, "LoadAnnotations": "mmmetallo.LoadObjects"}


@DATASETS.register_module()
class DetectionFolder(LabelledFolder):
    def _settle_classes(self, labelled: LabelledSet) -> LabelledSet:
        classes = self._metainfo.setdefault("classes", labelled.classes)
        return labelled.with_classes(classes, labelled.background)

    def _describe(self, sample: Sample) -> dict:
        instances = [
            {"bbox": box.tolist(), "bbox_label": int(label), "ignore_flag": int(difficult)}
            for box, label, difficult in zip(*sample.read_boxes(), strict=True)
        ]
        return {**super()._describe(sample), "instances": instances}

    def get_cat_ids(self, index: int) -> list[int]:
        """The classes in an image, for `ClassBalancedDataset`."""
        return [instance["bbox_label"] for instance in self.get_data_info(index)["instances"]]


@DATASETS.register_module()
class SPMIDDataset(SegmentationFolder):
    """The paper's single-phase set, which is private, or a generated stand-in."""

    METAINFO: ClassVar = {"classes": ("matrix", "carbide")}
    IF_MISSING = (
        "SPMID is expected as {train,val,test}/images/NAME.png with masks/NAME.png beside them "
        "(0 matrix, 1 carbide). Give yours with --data-root, or generate a stand-in:\n"
        "  mmmetallo synth spmid data/spmid"
    )


@DATASETS.register_module()
class MPMIDDataset(DetectionFolder):
    """The paper's multi-phase set, which is private, or a generated stand-in."""

    METAINFO: ClassVar = {"classes": ("ferrite", "pearlite", "segregation_band", "upper_bainite")}
    IF_MISSING = (
        "MPMID is expected as {train,val,test}/NAME.png with LabelMe rectangles in NAME.json. "
        "Give yours with --data-root, or generate a stand-in:\n"
        "  mmmetallo synth mpmid data/mpmid"
    )
