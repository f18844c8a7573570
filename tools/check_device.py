#!/usr/bin/env python
from mmmetallo.errors import run_tool
from mmmetallo.training.device_check import check_device

if __name__ == "__main__":
    run_tool(check_device)
