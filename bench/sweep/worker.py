"""One project through Python or HTTP, in a process of its own. It prints a line of JSON for each verb.

Usage: python -m sweep.worker INTERFACE FOLDER SECONDS
"""

import json
import os
import resource
import sys
import threading
import warnings
from pathlib import Path
from time import perf_counter

from speed.launch import usage

from .material import Material
from .package import Package
from .page import Page


def _end(verb: str, failure: str) -> None:
    """Leaves at once: a fit may still be running, and later verbs would be timed on top of it."""
    print(json.dumps({"verb": verb, "failure": failure}), flush=True)
    os._exit(0)


def main() -> None:
    warnings.simplefilter("ignore")
    interface, folder, limit = sys.argv[1:]
    material = Material.load(Path(folder))
    driver = Page(material) if interface == "http" else Package(material)
    for verb in material.project.steps(interface):
        watch = threading.Timer(int(limit), _end, (verb, f"over {limit} s"))
        watch.start()
        try:
            call = driver.prepare(verb)
            start, (used, _) = perf_counter(), usage(resource.RUSAGE_SELF)
            call()
            seconds, (cpu, peak) = perf_counter() - start, usage(resource.RUSAGE_SELF)
        except Exception as error:
            _end(verb, f"{type(error).__name__}: {error}")
        watch.cancel()
        print(json.dumps({"verb": verb, "seconds": seconds, "cpu": cpu - used, "peak": peak}), flush=True)


if __name__ == "__main__":
    main()
