"""Runs a model of one input and one output in the programs that Graft adapts for. Each gives None if it refuses."""

import functools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

OPENCV = """
import os, sys, cv2, numpy as np
for line in sys.stdin:
    model = line.strip()
    if os.fork() == 0:  # It may crash on a graph that it does not take.
        try:
            net, x = cv2.dnn.readNetFromTensorflow(model), np.load(model + ".x.npy")
            net.setInput(np.ascontiguousarray(x.transpose(0, 3, 1, 2)))
            y = net.forward()
            np.save(model + ".y.npy", y.transpose(0, 2, 3, 1) if y.ndim == 4 else y)
        finally:
            os._exit(0)
    os.wait()
    print(flush=True)
"""
TFJS = """
const fs = require("fs"), path = require("path"), tf = require("@tensorflow/tfjs-core");
require("@tensorflow/tfjs-backend-cpu");
const file = process.argv[1], json = JSON.parse(fs.readFileSync(file)), job = JSON.parse(fs.readFileSync(0));
const shards = json.weightsManifest.flatMap((group) => group.paths);
const bytes = Buffer.concat(shards.map((name) => fs.readFileSync(path.join(path.dirname(file), name))));
tf.enableProdMode();
require("@tensorflow/tfjs-converter").loadGraphModelSync([json, new Uint8Array(bytes).buffer])
    .executeAsync(tf.tensor(job.x, undefined, job.dtype), job.output)
    .then((y) => console.log(JSON.stringify(y.arraySync())));
"""
LIBTENSORFLOW = """
import ctypes as c, sys, numpy as np
library, model, names = c.CDLL(sys.argv[1]), sys.argv[2], sys.argv[3:]
def call(name, *words):
    function = getattr(library, "TF_" + name)
    function.restype = c.c_void_p
    return c.c_void_p(function(*words))
class Port(c.Structure):
    _fields_ = [("op", c.c_void_p), ("index", c.c_int)]
status, graph, x, y = call("NewStatus"), call("NewGraph"), np.load(model + ".x.npy"), np.load(model + ".y.npy")
tags = (c.c_char_p * 1)(b"serve")
options = call("NewSessionOptions")
session = call("LoadSessionFromSavedModel", options, None, model.encode(), tags, 1, graph, None, status)
assert library.TF_GetCode(status) == 0
given, wanted = (Port(call("GraphOperationByName", graph, name.split(":")[0].encode()), 0) for name in names)
fed, result = call("AllocateTensor", 1, x.ctypes.shape_as(c.c_int64), x.ndim, c.c_size_t(x.nbytes)), c.c_void_p()
c.memmove(call("TensorData", fed), x.ctypes.data, x.nbytes)
call("SessionRun", session, None, c.byref(given), c.byref(fed), 1,
     c.byref(wanted), c.byref(result), 1, None, 0, None, status)
assert library.TF_GetCode(status) == 0
c.memmove(y.ctypes.data, call("TensorData", result), y.nbytes)
np.save(model + ".y.npy", y)
"""


@functools.cache
def installed(consumer):
    script = Path(__file__).parents[2] / "scripts" / "consumer"
    return Path(subprocess.run([script, consumer], check=True, stdout=subprocess.PIPE, text=True).stdout.strip())


@functools.cache
def opencv_server():
    command = [installed("opencv") / "bin" / "python", "-c", OPENCV]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )


def in_opencv(model, x):
    np.save(f"{model}.x.npy", x)
    print(model, file=opencv_server().stdin, flush=True)
    assert opencv_server().stdout.readline(), "OpenCV did not start"
    return np.load(f"{model}.y.npy") if Path(f"{model}.y.npy").exists() else None


def in_tfjs(model, x, output=None):
    job = json.dumps(
        {"x": x.tolist(), "dtype": "string" if x.dtype.kind == "U" else x.dtype.name}
        | ({"output": output} if output else {})
    )
    done = subprocess.run(["node", "-e", TFJS, model], input=job, cwd=installed("tfjs"), capture_output=True, text=True)
    return np.array(json.loads(done.stdout)) if done.returncode == 0 else None


def in_tflite(model, x):
    try:
        converted = tf.lite.TFLiteConverter.from_saved_model(str(model), ["serving_default"]).convert()
    except Exception:  # The converter's own error has no public class.
        return None
    runner = tf.lite.Interpreter(model_content=converted).get_signature_runner()
    (y,) = runner(**dict.fromkeys(runner.get_input_details(), x)).values()
    return y


def in_tensorflow_2_8(model, x, like, names):
    """`like` has the result's shape, and `names` are those of the two tensors."""
    np.save(f"{model}.x.npy", x)
    np.save(f"{model}.y.npy", np.zeros_like(like))
    library = installed("tensorflow-2.8") / "lib" / "libtensorflow.so"
    done = subprocess.run([sys.executable, "-c", LIBTENSORFLOW, library, model, *names], capture_output=True)
    return np.load(f"{model}.y.npy") if done.returncode == 0 else None
