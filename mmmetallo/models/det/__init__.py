from mmmetallo.models.det.alfp import ALFP
from mmmetallo.models.det.assigner import SASAPDAssigner
from mmmetallo.models.det.head import SASAPDHead
from mmmetallo.models.det.selector import SAPDSelector

__all__ = ["ALFP", "SAPDSelector", "SASAPDAssigner", "SASAPDHead"]
