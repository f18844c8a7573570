"""Generated, labelled micrographs: stand-ins for the paper's private sets, grains and particles."""

from mmmetallo.synth.carbides import generate_carbides
from mmmetallo.synth.dataset import write_dataset
from mmmetallo.synth.grains import generate_grains
from mmmetallo.synth.particles import generate_particles
from mmmetallo.synth.phases import PHASES, generate_phases
