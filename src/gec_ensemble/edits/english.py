"""ERRANT's spaCy model: the installed one, or a pinned copy fetched once."""

import os
import sys
import tempfile
from functools import cache, partial
from importlib.metadata import version
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

from gec_ensemble.errors import GecError

MODEL = "en_core_web_sm"
VERSION = "3.8.0"
_PACKAGE = f"spacy-model-{MODEL}-{VERSION}-pyhd8ed1ab_0.conda"
_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"


def _download(folder: Path) -> None:
    """Its makers publish no wheel on PyPI, so the model comes from conda-forge."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    from rattler import Channel
    from rattler.networking import Client
    from rattler.package_streaming import download_and_extract

    url = f"{Channel('conda-forge').base_url}noarch/{_PACKAGE}"
    download = download_and_extract(Client(), url, folder, bytes.fromhex(_SHA256))
    with ThreadPoolExecutor(1) as thread:  # a notebook's own thread already runs an event loop
        digest, _ = thread.submit(asyncio.run, download).result()
    if digest.hex() != _SHA256:
        raise OSError("its checksum is wrong")


def _cached_model() -> Path:
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gec-ensemble"
    model = root / f"{MODEL}-{VERSION}"
    if model.is_dir():
        return model
    from filelock import FileLock

    root.mkdir(parents=True, exist_ok=True)
    with FileLock(root / "download.lock"), tempfile.TemporaryDirectory(dir=root) as scratch:
        if not model.is_dir():
            try:
                _download(Path(scratch))
            except Exception as error:
                raise GecError(
                    f"Could not fetch spaCy's {MODEL} {VERSION}, which ERRANT needs: {error}. "
                    f"Run once with a network, or install it: python -m spacy download {MODEL}"
                ) from error
            Path(scratch, "site-packages", MODEL, model.name).rename(model)
    return model


def model_version() -> str:
    return version(MODEL) if find_spec(MODEL) else VERSION


@cache
def annotator() -> Any:
    """ERRANT's annotator. Hold `parallel.spacy_lock` while using it."""
    import errant
    import spacy
    from thinc.backends.numpy_ops import NumpyOps  # type: ignore[import-not-found]

    # ERRANT reads its UTF-8 word list in the locale's encoding, so give that module another `open`.
    spec = find_spec("errant.en.classifier")
    if spec and spec.loader and spec.name not in sys.modules:
        classifier = sys.modules[spec.name] = module_from_spec(spec)
        vars(classifier)["open"] = partial(open, encoding="utf-8")
        spec.loader.exec_module(classifier)
    model = MODEL if find_spec(MODEL) else _cached_model()
    nlp = spacy.load(model, exclude=["ner", "senter"])
    fast = NumpyOps(use_blis=False)  # NumPy's matrix products are about three times as quick
    for layer in nlp.get_pipe("tok2vec").model.walk():  # type: ignore[attr-defined]
        layer.ops = fast
    return errant.load("en", nlp)
