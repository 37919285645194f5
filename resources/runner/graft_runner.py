"""Graft's child process: it loads, runs and converts models in the user's own TensorFlow, or runs them in OpenCV.

Each line on standard input is a JSON request, whose key "do" names a method of Runner and whose other keys are that
method's arguments. Each is answered by one line: the method's result, or {"error": TEXT}. The program knows nothing of
graphs, since Graft chooses the tensors and reads the results. Its one argument is a private folder, which it deletes
when standard input closes.

It runs on Python 3.7 and later.
"""

from __future__ import annotations

import importlib
import importlib.util
import json
import math
import os
import queue
import shutil
import signal
import sys
import threading
import zipfile
import zlib
from collections import Counter
from typing import TYPE_CHECKING, Any, BinaryIO

sys.dont_write_bytecode = True
import graft_consumers  # noqa: E402

if TYPE_CHECKING:
    Answer = dict[str, Any]
# A tensor in a request is the path of a serialised TensorProto, [slot, run number, index] for one that is held, or
# {"rows": [[tensor, row], ...]} for a batch of those rows.
Value = Any


def numbers_of(array: Any) -> Any:
    """The array in a dtype that NumPy can compute with. None for strings."""
    import numpy as np

    if array.dtype.names:  # TensorFlow's quantised dtypes are records of one integer.
        return array[array.dtype.names[0]]
    if array.dtype.kind in "OSU":
        return None
    is_native = array.dtype.type.__module__ == "numpy"
    return array if is_native else array.astype(np.float32)


def finite_or_none(number: Any) -> float | None:
    return float(number) if math.isfinite(number) else None


def is_repeatable(fetched: list[Any]) -> bool:
    """Whether running these ops changes nothing: of all state, they only read variables."""
    reads = {"VarHandleOp", "ReadVariableOp", "ResourceGather", "VariableV2"}
    seen, waiting = set(fetched), list(fetched)
    while waiting:
        op = waiting.pop()
        writes_reference = any(arg.is_ref for arg in op.op_def.input_arg)
        if writes_reference or (op.op_def.is_stateful and op.type not in reads):
            return False
        needed = {*op.control_inputs, *(tensor.op for tensor in op.inputs)} - seen
        seen |= needed
        waiting += needed
    return True


def figures_of(array: Any, dtype: Any) -> Answer:
    import numpy as np

    figures: Answer = {"dtype": dtype.base_dtype.as_datatype_enum, "shape": list(array.shape), "nan": 0, "inf": 0}
    numbers = numbers_of(array)
    if numbers is None or numbers.size == 0:
        return figures
    if numbers.dtype.kind == "c":
        numbers = np.abs(numbers)
    least, most = numbers.min(), numbers.max()
    if not (math.isfinite(least) and math.isfinite(most)):
        figures.update(nan=int(np.isnan(numbers).sum()), inf=int(np.isinf(numbers).sum()))
        numbers = numbers[np.isfinite(numbers)]
        if numbers.size == 0:
            return figures
        least, most = numbers.min(), numbers.max()
    return {**figures, "min": float(least), "max": float(most), "mean": finite_or_none(numbers.mean(dtype=np.float64))}


def digest_of(array: Any) -> int:
    """Equal for arrays that hold the same, however often they repeat one example."""
    import numpy as np

    if array.ndim > 0 and array.size > 0 and (array == array[:1]).all():
        array = array[0:1]
    return zlib.crc32(
        repr(array.tolist()).encode() if array.dtype.kind == "O" else np.ascontiguousarray(array).tobytes()
    )


def agreement_of(first: Any, second: Any) -> float | None:
    """For scores along the last axis: the share of the examples in which the same one is highest."""
    if first is None or second is None or first.shape != second.shape or first.ndim == 0 or first.size == 0:
        return None
    a, b = numbers_of(first), numbers_of(second)
    if a is None or b is None or a.dtype.kind != "f" or a.shape[-1] < 2:
        return None
    return float((a.argmax(-1) == b.argmax(-1)).mean())


def difference_of(first: Any, second: Any) -> float | None:
    """The largest absolute difference over the first's largest magnitude. None if no tolerance could cover it."""
    import numpy as np

    if first is None or second is None:
        return 0.0 if first is second else None
    if first.shape != second.shape:
        return None
    a, b = numbers_of(first), numbers_of(second)
    if a is None or b is None:
        return 0.0 if first.tolist() == second.tolist() else None
    if np.array_equal(a, b):
        return 0.0
    if a.dtype.kind not in "fc" or b.dtype.kind not in "fc":
        return None
    finite = np.isfinite(a) & np.isfinite(b)
    if not finite.all():
        rest_a, rest_b = a[~finite], b[~finite]
        if not ((rest_a == rest_b) | (np.isnan(rest_a) & np.isnan(rest_b))).all():
            return None
        a, b = a[finite], b[finite]
    wide = np.result_type(a, b, np.float32)
    gaps, sizes = np.abs(np.subtract(a, b, dtype=wide)), np.abs(a).astype(np.float64)
    # Beside a mask of -1e9, any difference would look small.
    huge = sizes >= 1e6
    of_huge = 0.0
    if huge.any() and not huge.all():
        of_huge = float((gaps[huge] / sizes[huge]).max())
        gaps, sizes = gaps[~huge], sizes[~huge]
    gap, scale = float(gaps.max(initial=0)), float(sizes.max(initial=0))
    return finite_or_none(max(of_huge, gap / scale if gap > 0 else 0.0)) if gap == 0 or scale > 0 else None


def unsafe_layers_in(config: Any) -> list[Answer]:
    """The layers of a Keras configuration that would run the file's own code, or read other files."""
    found = []
    pending = [(config, "")]
    while pending:
        item, layer = pending.pop()
        if isinstance(item, list):
            pending += [(part, layer) for part in item]
        elif isinstance(item, dict):
            kind, settings = item.get("class_name"), item.get("config")
            if kind and isinstance(settings, dict):
                layer = str(settings.get("name", layer))
            if kind in ("Lambda", "__lambda__", "TorchModuleWrapper", "JaxLayer", "FlaxLayer"):
                found.append({"layer": layer, "type": kind, "would": "run Python code from the file"})
            elif kind == "TFSMLayer" or (isinstance(settings, dict) and isinstance(settings.get("vocabulary"), str)):
                found.append({"layer": layer, "type": kind, "would": "read another file"})
            else:
                pending += [(part, layer) for part in item.values()]
    return found


class Runner:
    def __init__(self) -> None:
        # By slot: the number of the last run there, and its tensors. None stands for one on a branch not taken.
        self.held: dict[str, tuple[int, list[Any]]] = {}
        # By name: an imported graph, and a session on it.
        self.loaded: dict[str, tuple[Any, Any]] = {}
        self.consumer: graft_consumers.Consumer | None = None

    def start(self, runtime: str, modules: list[str], libraries: list[str]) -> Answer:
        try:
            tf = importlib.import_module({"opencv": "cv2", "onnx": "onnxruntime"}.get(runtime, "tensorflow"))
        except ImportError as error:
            return {"error": str(error), "missing": True}
        if runtime != "tensorflow":
            return {"version": tf.__version__}
        for module in modules:
            importlib.import_module(module)
        for library in libraries:
            tf.load_op_library(os.path.abspath(library))
        return {"version": tf.__version__}

    def _array(self, value: Value) -> Any:
        import numpy as np
        import tensorflow as tf
        from tensorflow.core.framework.tensor_pb2 import TensorProto

        if isinstance(value, dict):
            return np.concatenate([self._array(part)[row : row + 1] for part, row in value["rows"]])
        if isinstance(value, str):
            with open(value, "rb") as file:
                return tf.make_ndarray(TensorProto.FromString(file.read()))
        slot, number, index = value
        if slot not in self.held or self.held[slot][0] != number:
            raise LookupError("the values of that run are gone (run the model again)")
        return self.held[slot][1][index]

    def _hold(self, slot: str, number: int, results: list[Any]) -> list[Any]:
        import numpy as np

        # A scalar string comes as bytes, and NumPy's own string dtype would drop its last zeros.
        arrays = [r if r is None else np.asarray(r, dtype=object if isinstance(r, bytes) else None) for r in results]
        self.held[slot] = (number, arrays)
        return arrays

    def run(
        self,
        model: str,
        slot: str,
        number: int,
        graph: str,
        restart: bool,
        setup: list[list[str]],
        feeds: dict[str, Value],
        paths: dict[str, str],
        fetches: list[list[str]],
        profile: bool,
        digests: bool,
        repeats: int,
    ) -> Answer:
        """Runs the fetches on the CPU, in the session that is loaded under the name `model`.

        A `graph` that is not empty is loaded there first. For that, or to `restart`, each group of ops in `setup` runs
        in a new session. A fetch is a tensor, and may be followed by another that is zero only if the first was really
        computed.
        """
        import tensorflow.compat.v1 as tf1

        self.held.pop(slot, None)
        fed_paths = {tensor: os.fsencode(path) for tensor, path in paths.items()}
        if graph or restart:
            imported, session = self.loaded.pop(model, (None, None))
            if session:
                session.close()
            if graph:
                with open(graph, "rb") as file, tf1.Graph().as_default() as imported:
                    tf1.import_graph_def(tf1.GraphDef.FromString(file.read()), name="")
            config = tf1.ConfigProto(allow_soft_placement=True, device_count={"GPU": 0})
            # Optimisers would fuse and rename ops, and take longer than one run does.
            config.graph_options.rewrite_options.disable_meta_optimizer = True
            config.graph_options.optimizer_options.opt_level = tf1.OptimizerOptions.L0
            self.loaded[model] = imported, tf1.Session(graph=imported, config=config)
            for targets in setup:
                self.loaded[model][1].run(targets, fed_paths)
        imported, session = self.loaded[model]
        options = tf1.RunOptions(trace_level=tf1.RunOptions.SOFTWARE_TRACE) if profile else None
        trace = tf1.RunMetadata()
        dtypes = [imported.get_tensor_by_name(fetch[0]).dtype for fetch in fetches]
        wanted = [[] if dtype in (tf1.resource, tf1.variant) else fetch for fetch, dtype in zip(fetches, dtypes)]
        fed = {**fed_paths, **{tensor: self._array(value) for tensor, value in feeds.items()}}
        if profile and is_repeatable([imported.get_tensor_by_name(fetch[0]).op for fetch in fetches]):
            # A kernel's first call also prepares it, which would make the first layer look the slowest.
            session.run(wanted, fed)
        results = session.run(wanted, fed, options, trace)
        arrays = self._hold(slot, number, [got[0] if got and not any(got[1:]) else None for got in results])
        times: Counter[str] = Counter()
        for device in trace.step_stats.dev_stats:
            for node in device.node_stats:
                times[node.node_name] += node.all_end_rel_micros
        figures = [None if array is None else figures_of(array, dtype) for array, dtype in zip(arrays, dtypes)]
        for each, array in zip(figures, arrays):
            if each and digests:
                each["digest"] = digest_of(array)
        milliseconds = graft_consumers.median_milliseconds(lambda: session.run(wanted, fed), repeats)
        return {"figures": figures, "times": times, "milliseconds": milliseconds}

    def consume(self, runtime: str, path: str, restart: bool, **call: Any) -> Answer:
        """Calls the file in a consumer, which keeps it loaded unless it is to `restart`."""
        if restart or not self.consumer or self.consumer.path != path:
            self.consumer = None
            self.consumer = graft_consumers.BY_RUNTIME[runtime](path)
        return self.consumer.answer(**call)

    def describe(self, runtime: str, path: str) -> Answer:
        return graft_consumers.BY_RUNTIME[runtime](path).ends()

    def quantise_onnx(self, path: str, samples: list[dict[str, Answer]], out: str) -> Answer:
        graft_consumers.quantise_onnx(path, samples, out)
        return {}

    def load_in_session(
        self, slot: str, number: int, path: str, tags: list[str], feeds: dict[str, Value], fetches: list[str]
    ) -> Answer:
        import tensorflow.compat.v1 as tf1

        config = tf1.ConfigProto(allow_soft_placement=True, device_count={"GPU": 0})
        with tf1.Graph().as_default(), tf1.Session(config=config) as session:
            tf1.saved_model.load(session, tags, path)
            self._hold(slot, number, session.run(fetches, {name: self._array(value) for name, value in feeds.items()}))
        return {}

    def load_in_python(
        self,
        slot: str,
        number: int,
        path: str,
        tags: list[str],
        signature: str,
        feeds: dict[str, Value],
        fetches: list[str],
    ) -> Answer:
        """Feeds and fetches go by the signature's keys. With no signature it only loads."""
        import tensorflow as tf

        with tf.device("CPU"):
            loaded = tf.saved_model.load(path, tags)
            inputs = {key: tf.constant(self._array(value)) for key, value in feeds.items()}
            results = loaded.signatures[signature](**inputs) if signature else {}
        self._hold(slot, number, [results[key].numpy() for key in fetches])
        return {}

    def load_meta_graph(self, path: str) -> Answer:
        import tensorflow.compat.v1 as tf1

        with tf1.Graph().as_default():
            tf1.train.import_meta_graph(path, clear_devices=True)
        return {}

    def differences(self, pairs: list[list[Value]]) -> Answer:
        arrays = [(self._array(first), self._array(second)) for first, second in pairs]
        return {
            "differences": [difference_of(*pair) for pair in arrays],
            "agreements": [agreement_of(*pair) for pair in arrays],
        }

    def forget(self, slots: list[str]) -> Answer:
        """Drops the tensors in those slots, and every session."""
        for slot in slots:
            self.held.pop(slot, None)
        while self.loaded:
            self.loaded.popitem()[1][1].close()
        return {}

    def write_tensor(self, value: Value, path: str) -> Answer:
        import tensorflow as tf

        with open(path, "wb") as file:
            file.write(tf.make_tensor_proto(self._array(value)).SerializeToString())
        return {}

    def write_npz(self, values: dict[str, Value], path: str) -> Answer:
        import numpy as np

        # np.savez would mistake a tensor named "file" for its own argument.
        with zipfile.ZipFile(path, "w") as archive:
            for name, value in values.items():
                array = self._array(value)
                numbers = numbers_of(array)
                with archive.open(zipfile.ZipInfo(name + ".npy"), "w", force_zip64=True) as member:
                    np.save(member, array.astype(bytes) if numbers is None else numbers, allow_pickle=False)
        return {}

    def read_npz(self, path: str, prefix: str, most_elements: int) -> Answer:
        """Writes each array to a file of its own, and gives the number that follows the prefix in its name."""
        import numpy as np
        import tensorflow as tf

        files = {}
        with np.load(path, allow_pickle=False) as archive:
            for member in archive.zip.namelist():
                with archive.zip.open(member) as packed:
                    npy: Any = np.lib.format
                    is_short = npy.read_magic(packed) == (1, 0)
                    shape = (npy.read_array_header_1_0 if is_short else npy.read_array_header_2_0)(packed)[0]
                if math.prod(shape) > most_elements:
                    raise ValueError(f"its array {member} has more than {most_elements:,} elements")
            for index, name in enumerate(archive.files):
                files[name] = index
                with open(f"{prefix}{index}", "wb") as file:
                    file.write(tf.make_tensor_proto(archive[name]).SerializeToString())
        return {"files": files}

    def unsafe_layers(self, path: str) -> Answer:
        if path.endswith(".keras"):
            with zipfile.ZipFile(path) as archive:
                return {"layers": unsafe_layers_in(json.loads(archive.read("config.json")))}
        import h5py

        with h5py.File(path, "r") as file:
            if "model_config" not in file.attrs:
                raise ValueError("it holds weights but no model (load them in the program that wrote them)")
            return {"layers": unsafe_layers_in(json.loads(file.attrs["model_config"]))}

    def convert_keras(self, path: str, out: str, trust: bool) -> Answer:
        import tensorflow as tf

        keras = tf.keras
        if hasattr(keras, "ops") and keras_version_of(path).startswith("2."):
            if not importlib.util.find_spec("tf_keras"):
                raise ValueError("Keras 2 wrote it, and Keras 3 may read it wrongly (install tf_keras in this Python)")
            keras = importlib.import_module("tf_keras")
        is_keras_3 = hasattr(keras, "ops")
        model = keras.models.load_model(path, compile=False, **({"safe_mode": not trust} if is_keras_3 else {}))
        if is_keras_3:
            model.export(out)
        else:
            tf.saved_model.save(model, out)
        return {}

    def convert_to_lite(
        self, path: str, tags: list[str], signature: str, weights: str, samples: list[dict[str, Value]], out: str
    ) -> Answer:
        """With `samples`, it computes in integers. Otherwise `weights` may be float16 or uint8."""
        import tensorflow as tf

        converter = tf.lite.TFLiteConverter.from_saved_model(path, signature_keys=[signature], tags=set(tags))
        if samples or weights:
            converter.optimizations = [tf.lite.Optimize.DEFAULT]
        if samples:
            converter.representative_dataset = lambda: (
                {key: self._array(value) for key, value in sample.items()} for sample in samples
            )
        elif weights == "float16":
            converter.target_spec.supported_types = [tf.float16]
        with open(out, "wb") as file:
            file.write(converter.convert())
        return {}


def keras_version_of(path: str) -> str:
    if path.endswith(".keras"):
        with zipfile.ZipFile(path) as archive:
            return str(json.loads(archive.read("metadata.json")).get("keras_version", ""))
    import h5py

    with h5py.File(path, "r") as file:
        version = file.attrs.get("keras_version", "")
    return version.decode() if isinstance(version, bytes) else str(version)


def reason_for(error: BaseException) -> str:
    # A session wraps TensorFlow's own error in one of its type that quotes the stack of this program.
    while type(error.__context__) is type(error) and hasattr(error, "error_code"):
        assert error.__context__ is not None
        error = error.__context__
    if isinstance(error, MemoryError):
        return "there is not enough memory"
    return str(getattr(error, "message", error)) or type(error).__name__


def read_requests(source: BinaryIO, requests: queue.Queue[bytes], folder: str) -> None:
    """Has a thread of its own, so that the end of Graft also ends a model that never would."""
    try:
        for line in source:
            requests.put(line)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        os.killpg(0, signal.SIGKILL)  # Graft gives this program a process group of its own.


def main() -> None:
    # Whatever a model or a library prints must not mix with the answers, nor may it read a request.
    source, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    requests: queue.Queue[bytes] = queue.Queue()
    threading.Thread(target=read_requests, args=(source, requests, sys.argv[1]), daemon=True).start()
    runner = Runner()
    while True:
        request = json.loads(requests.get())
        try:
            answer = json.dumps(getattr(runner, request.pop("do"))(**request), allow_nan=False)
        except Exception as error:
            answer = json.dumps({"error": reason_for(error)})
        print(answer, file=answers, flush=True)


if __name__ == "__main__":
    main()
