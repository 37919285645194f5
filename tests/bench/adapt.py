"""Times `adapt` and `check --for` on an exported EfficientNetB0, each as a whole process.

Run: scripts/with-tensorflow python tests/bench/adapt.py [MODEL]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from freeze import measure

GRAFT = os.environ.get("GRAFT", str(Path(__file__).parents[2] / "build" / "graft"))
SUFFIXES = {
    "tflite": "",
    "tfjs": ".json",
    "onnx": ".pb",
    "opencv": ".pb",
    "tensorflow-1.14": ".pb",
    "tensorflow-2.8": "",
}


def milliseconds(*words, statuses=(0,)):
    times = []
    for _ in range(5):
        start = time.perf_counter()
        done = subprocess.run([GRAFT, *words], capture_output=True, text=True)
        times.append(time.perf_counter() - start)
        assert done.returncode in statuses, done.stderr
    return 1000 * statistics.median(times)


def exported(folder):
    import keras

    keras.applications.EfficientNetB0(weights=None).export(f"{folder}/model", verbose=False)
    return f"{folder}/model"


with tempfile.TemporaryDirectory() as folder:
    model = sys.argv[1] if len(sys.argv) > 1 else exported(folder)
    plain = milliseconds("check", model)
    print(f"plain check: {plain:.0f} ms")
    for target, suffix in SUFFIXES.items():
        out = f"{folder}/{target.replace('.', '')}{suffix}"
        adapting = milliseconds("edit", model, "-o", out, "-e", "set-batch 1", "-e", f"adapt {target}")
        checking = milliseconds("check", model, "--for", target, statuses=(0, 1))
        print(f"{target}: adapt {adapting:.0f} ms, check --for {checking / plain:.2f} x")
        if target == "onnx":
            writing = milliseconds("convert", model, "-o", f"{folder}/model.onnx")
            _, peak = measure(1, GRAFT, "convert", model, "-o", f"{folder}/model.onnx")
            print(f"  writing ONNX: {writing:.0f} ms, {writing / adapting:.2f} x that, and {peak:.0f} MB")
