"""What `evaluate` costs beside `parse`, and how it grows with a bag's length."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import typer
from measuring import hardware

from scene_parsing_ros.io.recording import open_recording
from scene_parsing_ros.messaging.bag_writing import new_bag


def main(bag: Path, times: int = 10) -> None:
    """The long bag is `bag` played over and over."""
    print(hardware())
    with tempfile.TemporaryDirectory() as folder:
        long, outputs = Path(folder, "long"), ["--json", f"{folder}/r.json", "--report", f"{folder}/r.html"]
        with open_recording(bag) as recording, new_bag(long) as write:
            stamps = [record.time_ns for record in recording.records(recording.types)]
            for lap in range(times):
                for record in recording.records(recording.types):
                    write(
                        record.topic, record.time_ns + lap * (stamps[-1] - stamps[0] + 10**9), recording.decode(record)
                    )
        _run("parse", "parse", str(bag), "--min-score=0.05", "--output", f"{folder}/s.jsonl")
        _run("evaluate", "evaluate", str(bag), *outputs)
        _run(f"evaluate, {times} times as long", "evaluate", str(long), *outputs)


def _run(name: str, *arguments: str) -> None:
    start, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen(["scene-parsing", *arguments, "--device=cpu"], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    seconds, megabytes = time.perf_counter() - start, usage.ru_maxrss / 1024
    print(f"{name}: {seconds:.1f} s, {megabytes:.0f} MB, exit status {process.returncode}", flush=True)


if __name__ == "__main__":
    typer.run(main)
