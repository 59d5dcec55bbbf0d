"""Run a command, and print its output, time, CPU time and peak memory as JSON.

A process starts with the peak memory of its parent, so measured commands are started from here,
where nearly nothing is imported. Usage: launch.py SECONDS COMMAND...
"""

import json
import resource
import signal
import subprocess
import sys
import time


def usage(who: int) -> tuple[float, int]:
    """CPU seconds, and the peak of resident bytes."""
    used = resource.getrusage(who)
    return used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main() -> None:
    limit, *command = sys.argv[1:]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        signal.signal(signal.SIGALRM, lambda *_: process.kill())
        signal.alarm(int(limit))
        output, errors = process.communicate()
        signal.alarm(0)
    seconds = time.perf_counter() - start
    failure = None
    if process.returncode:
        lines = [f"exit status {process.returncode}", *errors.strip().splitlines()]
        cause = next((line for line in lines if line.startswith("error")), lines[-1])
        failure = f"over {limit} s" if seconds >= int(limit) else cause
    cpu, peak = usage(resource.RUSAGE_CHILDREN)
    json.dump(
        {"output": output, "seconds": seconds, "cpu": cpu, "peak": peak, "failure": failure}, sys.stdout
    )


if __name__ == "__main__":
    main()
