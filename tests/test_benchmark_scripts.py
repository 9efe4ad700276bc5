import subprocess
import sys

from helpers import ROOT


def test_every_script_finds_what_it_imports():
    names = ", ".join(script.stem for script in (ROOT / "benchmarks").glob("*.py"))
    command = [sys.executable, "-B", "-c", f"import {names}"]
    done = subprocess.run(command, cwd=ROOT / "benchmarks", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
