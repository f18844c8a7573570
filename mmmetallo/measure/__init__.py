"""Particles and stereology. Plain functions on arrays."""

from mmmetallo.measure.particles import measure_particles
