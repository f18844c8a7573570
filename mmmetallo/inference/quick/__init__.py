"""The quick model: a linear classifier on fixed features, learnt from a few strokes."""

from mmmetallo.inference.quick.features import Examples, Features
from mmmetallo.inference.quick.fitting import fit
from mmmetallo.inference.quick.model import Guess, QuickModel
