"""What the reimplemented decoders share."""

from collections.abc import Sequence
from typing import Any

from mmseg.models.decode_heads.decode_head import BaseDecodeHead


class PyramidHead(BaseDecodeHead):
    """Takes all of a backbone's maps, finest first, and gives a logit a class without dropout."""

    def __init__(
        self, in_channels: Sequence[int], channels: int, *, num_classes: int, **kwargs: Any
    ) -> None:
        super().__init__(
            list(in_channels),
            channels,
            num_classes=num_classes,
            out_channels=num_classes,
            in_index=list(range(len(in_channels))),
            input_transform="multiple_select",
            dropout_ratio=0.0,
            **kwargs,
        )
