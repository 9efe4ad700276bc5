import runpy
import socket
from unittest.mock import Mock

import pytest
import yaml

import ctxopt.samplers
from helpers import ROOT

FRONT_MATTER = {"author", "title", "description", "tags", "optuna_versions", "license"}


@pytest.mark.parametrize(
    ("package", "name", "printed"),
    [
        ("beam_search", "BeamSearchSampler", "['age', 'weight']\n"),
        ("parallel_grid", "GridSampler", "{'size': 2, 'rate': 0.1}\n"),
    ],
)
def test_a_package_is_our_sampler_and_its_example_runs_offline(
    package, name, printed, monkeypatch, capsys
):
    network = Mock(side_effect=OSError)
    monkeypatch.setattr(socket, "getaddrinfo", network)
    monkeypatch.setattr(socket.socket, "connect", network)
    folder = ROOT / "docs/optunahub/package/samplers" / package

    example = runpy.run_path(str(folder / "example.py"))
    assert getattr(example["module"], name) is getattr(ctxopt.samplers, name)
    assert capsys.readouterr().out == printed
    assert not network.called
    assert yaml.safe_load((folder / "README.md").read_text().split("---")[1]).keys() == FRONT_MATTER
    assert (folder / "LICENSE").read_text() == (ROOT / "LICENSE").read_text()
