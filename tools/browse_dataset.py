#!/usr/bin/env python
from mmmetallo.errors import run_tool
from mmmetallo.training.inspecting import browse_dataset

if __name__ == "__main__":
    run_tool(browse_dataset)
