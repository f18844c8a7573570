"""Deformable convolution: the function, which needs only torch, and in `dcn` the layer."""

from mmmetallo.ops.deform_conv import deform_conv2d
