"""A run's checkpoint as a network again, without running any code that came with it."""

import hashlib
from pathlib import Path

from mmmetallo.compat.devices import choose_device
from mmmetallo.files import file_digest
from mmmetallo.tasks import ModelCard
from mmmetallo.trained.cards import card_of
from mmmetallo.trained.graph import TileGraph, TorchNetwork
from mmmetallo.trained.loading import load_trained


def open_checkpoint(path: Path) -> tuple[TorchNetwork, ModelCard, str]:
    """The network, on the GPU if there is one, with its card and their digest."""
    trained = load_trained(path)
    card = card_of(trained)
    network = TorchNetwork(TileGraph(trained), choose_device())
    # The card counts too, as editing the run's config changes the results.
    both = file_digest(trained.checkpoint) + card.to_json()
    return network, card, hashlib.sha256(both.encode()).hexdigest()
