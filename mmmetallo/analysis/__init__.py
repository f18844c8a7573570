"""From folders of images or masks to tables and a report. Free of torch."""

from mmmetallo.analysis.api import Results, analyze
