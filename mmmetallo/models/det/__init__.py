from mmmetallo.models.det.alfp import ALFP
from mmmetallo.models.det.assigner import SASAPDAssigner
from mmmetallo.models.det.head import SASAPDHead
from mmmetallo.models.det.selector import SAPDSelector
from mmmetallo.models.det.voting_head import VotingSASAPDHead
