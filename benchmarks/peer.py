"""`gector` 1.2.0 in its own environment, since it needs transformers 4. Run this to make it."""

import json
import subprocess
import venv
from pathlib import Path
from typing import Any

from common import BUILD, ROOT

ENVIRONMENT = ROOT / ".peer"


def peer_python() -> Path:
    python = ENVIRONMENT / "bin/python"
    if not list(ENVIRONMENT.glob("lib/*/site-packages/gector")):
        venv.create(ENVIRONMENT, with_pip=True)
        packages = ["gector==1.2.0", "transformers==4.57.6", "sentencepiece"]
        install = [python, "-m", "pip", "install", "-q", "-c", ROOT / "constraints.txt"]
        subprocess.run([*install, *packages], check=True)
    return python


def run_peer(**job: Any) -> dict[str, Any]:
    """See `peer_side.py` for the job and the answer."""
    BUILD.mkdir(exist_ok=True)
    script = Path(__file__).with_name("peer_side.py")
    request = json.dumps(job, default=str)
    done = subprocess.run(
        [peer_python(), script], input=request, text=True, stdout=subprocess.PIPE, check=True
    )
    return json.loads(done.stdout.splitlines()[-1])


if __name__ == "__main__":
    peer_python()
