"""How far training has come, for parts whose behaviour follows the schedule."""

from mmengine.logging import MessageHub


def training_progress() -> float:
    """The share of the schedule that is done: right by epochs, by iterations and after a resume."""
    hub = MessageHub.get_current_instance()
    return (hub.get_info("iter") or 0) / (hub.get_info("max_iters") or 1)
