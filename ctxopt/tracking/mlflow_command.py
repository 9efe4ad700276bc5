"""`python -m ctxopt.tracking.mlflow_command PARENT ...` is `mlflow ...` that ends with PARENT."""

import runpy
import sys

from ctxopt.processes import collect_seldom, end_with_parent

if __name__ == "__main__":
    end_with_parent(int(sys.argv.pop(1)))
    collect_seldom()
    runpy.run_module("mlflow", run_name="__main__")
