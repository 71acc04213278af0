import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support import run_cli, write_tagger

# GEC_EXAMPLES=100000 makes the long run of the property tests.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("GEC_EXAMPLES", 150)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("GEC_DATA"):
        pytest.skip("GEC_DATA does not name the evaluation data")
    return Path(os.environ["GEC_DATA"])


@pytest.fixture
def tagger(tmp_path):
    """Makes a real checkpoint that gives each listed word its tag, and keeps all others."""

    def make(script, name="tagger", **options):
        return str(write_tagger(tmp_path / name, script, **options))

    return make


@pytest.fixture
def cli(monkeypatch, capsysbinary):
    return lambda *arguments, stdin=b"": run_cli(arguments, stdin, monkeypatch, capsysbinary)


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
