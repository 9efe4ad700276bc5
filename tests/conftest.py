import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from ctxopt.data.planted import write_planted

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CTXOPT_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
        for name in ("CTXOPT_STORAGE", "MLFLOW_TRACKING_URI"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CTXOPT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    return write_planted(tmp_path_factory.mktemp("planted"), sentences=5000)


@pytest.fixture(scope="session")
def public_data():
    if not os.environ.get("CTXOPT_TEST_DATA"):
        pytest.skip("CTXOPT_TEST_DATA does not name the folder of public data")
    return Path(os.environ["CTXOPT_TEST_DATA"])
