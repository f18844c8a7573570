#!/usr/bin/env python
from mmmetallo.errors import run_tool
from mmmetallo.training.inspecting import get_flops

if __name__ == "__main__":
    run_tool(get_flops)
