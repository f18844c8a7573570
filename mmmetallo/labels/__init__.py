"""A lab's labels, from whichever tool, read as one kind of record. Free of torch."""

from mmmetallo.labels.completeness import SPARSE_SHARE, coverage_problems, is_sparse
from mmmetallo.labels.declaration import DECLARATION_NAME, write_declaration
from mmmetallo.labels.discovery.reading import read_labelled, read_once
from mmmetallo.labels.labelled_set import LabelledSet
from mmmetallo.labels.problems import Problem
from mmmetallo.labels.sample import Sample
from mmmetallo.labels.splitting import split_samples
from mmmetallo.labels.statistics import ClassStatistics, Statistics, label_statistics
