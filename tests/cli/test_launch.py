"""Two processes under `accelerate launch`, stopped midway and run again."""

import os
import signal
import socket
import subprocess
import sys
import time

from support import AGREEMENT


def test_two_processes_resume_and_keep_the_order(cli, tagger, file, tmp_path):
    text = "".join(f"He go {n} days.\n" if n % 9 == 0 else f"Fine {n}.\n" for n in range(12_000))
    arguments = [
        "correct",
        file("corpus.txt", text),
        "--model",
        tagger(AGREEMENT),
        "--dtype=float32",
        "--format=jsonl",
    ]
    output = tmp_path / "out.jsonl"

    def launch():
        with socket.create_server(("127.0.0.1", 0)) as server:
            port = server.getsockname()[1]
        launcher = [
            sys.executable,
            "-m",
            "accelerate.commands.launch",
            "--multi_gpu",
            "--num_processes=2",
        ]
        return subprocess.Popen(
            [
                *launcher,
                f"--main_process_port={port}",
                "-m",
                "gec_ensemble",
                *arguments,
                "--device=cpu",
                "-o",
                output,
            ],
            env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        )

    with launch() as job:
        while not (parts := list(tmp_path.glob("*.parts/*.json"))):
            assert job.poll() is None
            time.sleep(0.01)
        job.send_signal(signal.SIGTERM)
    assert not output.exists()

    # The second run must keep finished parts, so a mark left in one must reach the output.
    parts[0].write_text(parts[0].read_text().replace('["tagger"]', '["marked"]'))
    with launch() as job:
        assert job.wait() == 0
    assert "marked" in output.read_text() and not list(tmp_path.glob("*.parts"))
    assert output.read_text().replace("marked", "tagger") == cli(*arguments).out
