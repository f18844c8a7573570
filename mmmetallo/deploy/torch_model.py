"""Running a checkpoint through torch, on the GPU if there is one."""

import hashlib
from pathlib import Path

import numpy as np
import torch

from mmmetallo.deploy.cards import card_of
from mmmetallo.deploy.graphs import TileGraph
from mmmetallo.deploy.runs import load_run
from mmmetallo.inference.tiled_model import TiledModel


class TorchNetwork:
    def __init__(self, graph: TileGraph, device: str) -> None:
        self.graph, self.device = graph.to(device).to(memory_format=torch.channels_last), device

    @torch.no_grad()
    def __call__(self, tile: np.ndarray, held: np.ndarray | None = None) -> dict[str, np.ndarray]:
        inputs = (torch.tensor(x, device=self.device) for x in (tile, held) if x is not None)
        return {name: value.cpu().numpy() for name, value in self.graph(*inputs).items()}


def load_checkpoint_model(path: Path) -> TiledModel:
    run = load_run(path)
    card = card_of(run)
    network = TorchNetwork(TileGraph(run), "cuda" if torch.cuda.is_available() else "cpu")
    # The card counts too, as editing the run's config changes the results.
    digest = hashlib.sha256(run.checkpoint.read_bytes())
    digest.update(card.to_json().encode())
    return TiledModel(network, card, path.resolve().name, digest.hexdigest())
