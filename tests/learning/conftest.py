import numpy as np
import pytest


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """Where interrupted sweeps are kept."""
    directory = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(directory))
    return directory


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def table():
    """Features and targets of a noisy linear law."""
    random = np.random.default_rng(1)
    features = random.normal(size=(60, 3)) * [1, 10, 0.1] + 5
    return features, features @ [1, 0.2, 0] + random.normal(size=60)


@pytest.fixture
def data_file(here, table):
    np.savetxt("data.csv", np.column_stack(table), delimiter=",", header="a,b,c,y", comments="")
    return "data.csv"
