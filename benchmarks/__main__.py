"""Run the benchmarks, and print medians, their range and peak memory."""

import argparse
import os
import tempfile
from importlib import import_module
from pathlib import Path

# Each is imported only when it runs, since a GPU node has only what training needs.
PARTS = {
    "training": ("training", "run"),
    "gpu": ("training", "run_on_gpu"),
    "tuning": ("tuning", "run"),
    "measuring": ("measuring", "run"),
    "scaling": ("scaling", "run"),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all")
    for profile in ("demo", "frames", "legs"):
        parser.add_argument(
            f"--{profile}", type=Path, metavar="DIR", help="its models; by default briefly trained"
        )
    parser.add_argument("--patients", type=int, default=20, help="in scaling's smaller cohort")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    os.environ["DVC_NO_ANALYTICS"] = "1"
    for part in options.parts or PARTS:
        print(f"\n== {part} ==", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            module, function = PARTS[part]
            getattr(import_module(f"benchmarks.{module}"), function)(Path(scratch), options)
