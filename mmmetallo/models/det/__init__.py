from mmmetallo.models.det.alfp import ALFP
from mmmetallo.models.det.assigner import SASAPDAssigner
from mmmetallo.models.det.head import SASAPDHead

__all__ = ["ALFP", "SASAPDAssigner", "SASAPDHead"]
