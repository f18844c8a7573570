"""Generated, labelled stand-ins for the paper's two private datasets."""

from mmmetallo.synth.carbides import generate_carbides
from mmmetallo.synth.dataset import write_dataset
from mmmetallo.synth.phases import PHASES, generate_phases
