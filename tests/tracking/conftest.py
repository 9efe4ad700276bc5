import contextlib
import shutil

import pytest

import ctxopt
from helpers import finish, new_study, write

ODD_NAME = "=cmd <script>alert(1)</script> 5% a_b+c"
ODD_CLASS = "+<b>V</b> 5%_"


@pytest.fixture(scope="session")
def synced_workspace(planted, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    with contextlib.chdir(folder):
        ratings = write("odd.tsv", planted[1].read_text().replace("\tV\t", f"\t{ODD_CLASS}\t"))
        bags = {"name": ODD_NAME, "targets": [ODD_CLASS], "search.bags": ["obj", "prep", "amod"]}
        grid = {"size": [1, 3], "weighting": "linear", "cross": "no", "stop": "keep"}
        windows = {"name": "windows", "space": "windows", "grid": grid}
        for data, settings in (((planted[0], ratings), bags), (planted, windows)):
            study = new_study(data, settings, storage=None)
            finish(study)
            study.sync()
    return folder


@pytest.fixture
def odd(synced_workspace, workspace):
    """A finished study with awkward names, in a workspace that has moved since it was logged."""
    shutil.copytree(synced_workspace, workspace, dirs_exist_ok=True)
    return ctxopt.load_study(ODD_NAME)
