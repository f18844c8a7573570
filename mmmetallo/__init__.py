"""Quantitative metallography as plugins for OpenMMLab."""

__version__ = "0.1.0"
