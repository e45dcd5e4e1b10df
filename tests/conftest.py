import math
import os
from collections import defaultdict
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import oddsmith as od
from oddsmith.engine import jit

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("ODDSMITH_EXAMPLES", "60")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(params=["plain", "compiled"])
def route(request, monkeypatch):
    """Run a test once without Numba and once with it."""
    patience = math.inf if request.param == "plain" else 0
    monkeypatch.setattr(jit, "patience", jit.Patience(patience, patience))
    monkeypatch.setattr(jit, "_paid", set())
    monkeypatch.setattr(jit, "ready", {})
    monkeypatch.setattr(jit, "_spent", defaultdict(float))


@pytest.fixture(scope="session")
def corpus():
    if not os.environ.get("ODDSMITH_CORPUS"):
        pytest.skip("ODDSMITH_CORPUS is not set")
    return Path(os.environ["ODDSMITH_CORPUS"])


@pytest.fixture
def memory_limit():
    yield od.set_memory_limit
    od.set_memory_limit(None)


@pytest.fixture(scope="session", autouse=True)
def scratch_cache(tmp_path_factory):
    """Keep the tests, and the commands that they run, out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ODDSMITH_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield
