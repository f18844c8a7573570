#!/usr/bin/env python
from mmmetallo.errors import run_tool
from mmmetallo.training.launch import train

if __name__ == "__main__":
    run_tool(train)
