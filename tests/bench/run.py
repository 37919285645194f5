"""Times `graft run`, and Verify in the window, beside a plain script that loads and runs the same SavedModel.

    scripts/build graft graft-bench && scripts/with-tensorflow python tests/bench/run.py [--runs N] [MODEL]

Without a MODEL it exports EfficientNetB0 with random weights.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from freeze import MEGABYTE, PROGRAM, measure

BUILD = "import sys, keras; keras.applications.EfficientNetB0(weights=None).export(sys.argv[1], verbose=False)"

SCRIPT = """
import sys, numpy as np, tensorflow as tf
model = tf.saved_model.load(sys.argv[1])
signature = model.signatures["serving_default"]
specs = signature.structured_input_signature[1]
signature(**{key: np.random.rand(*[size or 1 for size in spec.shape]).astype("float32") for key, spec in specs.items()})
"""


def compare(model: Path, runs: int) -> None:
    script, peak = measure(runs, sys.executable, "-c", SCRIPT, model)
    print(f"  a plain script   {script:6.2f} s {peak:6.0f} MB")
    for flags, target in (([], 1.2), (["--all"], 2)):
        seconds, peak = measure(runs, PROGRAM, "run", model, *flags)
        label = " ".join(["graft run", *flags])
        print(f"  {label:16} {seconds:6.2f} s {peak:6.0f} MB, {seconds / script:.2f} x the script (target {target})")
    tensors = json.loads(subprocess.check_output([PROGRAM, "run", model, "--all", "--json"]))["tensors"]
    print(
        f"  its {len(tensors)} tensors, at 4 bytes: {sum(4 * math.prod(t['shape']) for t in tensors) / MEGABYTE:.0f} MB"
    )
    print(f"  the target for Verify is {1000 * script:.0f} ms", flush=True)
    subprocess.run(["xvfb-run", "--auto-servernum", PROGRAM.with_name("graft-bench"), model, "--run"], check=True)


def measure_samples(model: Path, folder: Path) -> None:
    """The peak is that of the largest process."""
    (given,) = json.loads(subprocess.check_output([PROGRAM, "info", model, "--json"]))["inputs"]
    for count in 10, 1000:
        (samples := folder / str(count)).mkdir()
        for index in range(count):
            np.save(
                samples / f"{index}.npy", np.random.default_rng(index).integers(0, 256, given["shape"][1:], "uint8")
            )
        seconds, peak = measure(1, PROGRAM, "compare", model, model, "--samples", samples)
        print(f"  {count:4} samples     {seconds:6.2f} s {peak:6.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", nargs="?", type=Path, metavar="MODEL", help="a SavedModel folder with float32 inputs")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--samples", action="store_true", help="also compare on 10 and on 1,000 samples")
    options = parser.parse_args()
    os.environ["GRAFT_PYTHON"] = sys.executable
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "efficientnet-b0")
        if not options.model:
            measure(1, sys.executable, "-c", BUILD, built)
        compare(options.model or built, options.runs)
        if options.samples:
            measure_samples(options.model or built, Path(folder))


if __name__ == "__main__":
    main()
