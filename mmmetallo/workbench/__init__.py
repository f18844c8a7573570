"""The page of `mmmetallo open` and its server. Free of torch."""

from mmmetallo.workbench.server import serving
