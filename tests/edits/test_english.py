import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gec_ensemble import GecError
from gec_ensemble.edits import english


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """The downloads that began. Each takes a while, and the first fails halfway."""
    began = []

    def download(folder):
        began.append(folder)
        model = folder / "site-packages" / english.MODEL / f"{english.MODEL}-{english.VERSION}"
        model.mkdir(parents=True)
        if len(began) == 1:
            raise OSError("the network went away")
        time.sleep(0.2)
        (model / "meta.json").write_text("{}")

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(english, "_download", download)
    return began


def test_first_runs_at_once_share_one_whole_download(downloads):
    with pytest.raises(GecError, match="the network went away"):
        english._cached_model()
    with ThreadPoolExecutor(3) as runs:
        found = runs.map(lambda _: (english._cached_model() / "meta.json").exists(), range(3))
    assert list(found) == [True] * 3 and len(downloads) == 2
