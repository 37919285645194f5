"""SavedModels from random parts. Each part maps float32[?,3] to the same, and may hang state on the model's root."""

import keras
import numpy as np
import tensorflow as tf
from support import building, session_config, v1

SPEC = tf.TensorSpec([None, 3], name="x")
KEYS = np.arange(4, dtype="int64")


def floats(rng, *shape):
    return np.random.default_rng(rng.getrandbits(32)).uniform(0.5, 1.5, shape).astype("float32")


def keys_like(x):
    """Depends on the shape alone, so that rounding cannot change a key."""
    return tf.zeros_like(x, tf.int64) + [0, 2, 3]


def traced(body, **options):
    return tf.function(body, autograph=False, **options)


def variable(rng, keep, folder):
    w = keep(tf.Variable(floats(rng, 3, 3), trainable=rng.random() < 0.5))
    return lambda x: tf.tanh(x @ w)


def captured_constant(rng, keep, folder):
    c = tf.constant(floats(rng, rng.choice([1, 200]), 3))
    return lambda x: x * tf.reduce_mean(c, 0)


def static_table(rng, keep, folder):
    table = keep(tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(KEYS, floats(rng, 4)), -1.0))
    return lambda x: x * table.lookup(keys_like(x))


def table_from_a_file(rng, keep, folder):
    file = folder / f"table{rng.getrandbits(32)}.txt"
    file.write_text("".join(f"{rng.randrange(100)}\n" for _ in KEYS))
    table = keep(tf.lookup.StaticHashTable(tf.lookup.TextFileInitializer(str(file), tf.int64, -1, tf.int64, -2), -1))
    return lambda x: x + tf.cast(table.lookup(keys_like(x)), tf.float32) / 100


def mutable_table(rng, keep, folder, **options):
    table = keep(tf.lookup.experimental.MutableHashTable(tf.int64, tf.float32, -1.0, **options))
    table.insert(KEYS, floats(rng, 4))
    return lambda x: x * tf.ensure_shape(table.lookup(keys_like(x)), [None, 3])


def anonymous_table(rng, keep, folder):
    return mutable_table(rng, keep, folder, experimental_is_anonymous=True)


def dense_table(rng, keep, folder):
    table = keep(tf.lookup.experimental.DenseHashTable(tf.int64, tf.float32, -1.0, -1, -2, initial_num_buckets=16))
    table.insert(KEYS, floats(rng, 4))
    return lambda x: x - tf.ensure_shape(table.lookup(KEYS[1:]), [3])


def asset(rng, keep, folder):
    """Two models have one name for different files."""
    file = folder / f"asset{rng.getrandbits(32)}" / "number.txt"
    file.parent.mkdir()
    file.write_text(str(rng.random()))
    path = keep(tf.saved_model.Asset(str(file)))
    return lambda x: x + tf.strings.to_number(tf.io.read_file(path))


def assigned_on_loading(rng, keep, folder):
    gain, value = keep(tf.Variable(0.0)), rng.uniform(2, 3)

    class Setter(tf.saved_model.experimental.TrackableResource):
        def _create_resource(self):
            return tf.constant(0.0)

        def _initialize(self):
            return gain.assign(value)

    keep(Setter())
    return lambda x: x * gain


def custom_gradient(rng, keep, folder):
    @tf.custom_gradient
    def steep(x):
        return tf.sin(x), lambda dy: dy * 3 * x

    return rng.choice([steep, tf.nn.silu])


def nested_call(rng, keep, folder):
    return traced(chain(rng, keep, folder, 2, LEAVES))


def compiled(rng, keep, folder):
    return traced(chain(rng, keep, folder, 2, [variable, captured_constant]), jit_compile=True)


def loop(rng, keep, folder):
    body = chain(rng, keep, folder, 1, [variable, static_table, mutable_table])
    return lambda x: tf.while_loop(lambda i, y: i < 2, lambda i, y: (i + 1, body(y)), (0, x))[1]


def branch(rng, keep, folder):
    one, other = (chain(rng, keep, folder, 1, [variable, static_table, mutable_table]) for _ in range(2))
    return lambda x: tf.cond(tf.shape(x)[0] > 1, lambda: one(x), lambda: other(x))


def loaded_model(rng, keep, folder):
    """Saved again, its tables are made inside calls."""
    inner = folder / f"inner{rng.getrandbits(32)}"
    save_module(rng, inner, [variable, static_table, mutable_table, asset])
    return keep(tf.saved_model.load(str(inner))).serve


LEAVES = [variable, captured_constant, static_table, table_from_a_file, mutable_table, dense_table, asset]
LEAVES += [assigned_on_loading, custom_gradient]
PARTS = [*LEAVES, anonymous_table, nested_call, compiled, loop, branch, loaded_model]


def chain(rng, keep, folder, length, parts):
    links = [rng.choice(parts)(rng, keep, folder) for _ in range(length)]

    def run(x):
        for link in links:
            x = link(x)
        return -x

    return run


def save_module(rng, path, parts=PARTS):
    """Its signature is the method `serve`, which calls `inner.net`. `__call__` computes the same by a trace of its own,
    and `other` reads a variable that nothing else does.
    """
    root = tf.Module()
    root.parts, root.inner = [], tf.Module()
    body = chain(rng, lambda part: root.parts.append(part) or part, path.parent, rng.randint(1, 4), parts)
    root.spare = tf.Variable(floats(rng, 3))
    root.inner.net = traced(lambda x: body(x), input_signature=rng.choice([[SPEC], None]))
    root.serve = traced(lambda x: root.inner.net(x), input_signature=[SPEC])
    root.__call__ = traced(lambda x: body(x), input_signature=[SPEC])
    root.other = traced(lambda x: x + root.spare, input_signature=[SPEC])
    tf.saved_model.save(root, str(path), root.serve)


def save_keras(rng, path):
    layers = [keras.layers.Dense(3, rng.choice(["tanh", "swish", "gelu"])) for _ in range(rng.randint(1, 2))]
    layers.insert(1, rng.choice([keras.layers.BatchNormalization, keras.layers.LayerNormalization])())
    model = keras.Sequential([keras.Input([3], name="x"), *layers, keras.layers.Dropout(0.5)])
    for weight in model.weights:
        if weight.dtype == "float32":
            weight.assign(floats(rng, *weight.shape) / 2)
    model.export(str(path), verbose=False)


def save_session(rng, path):
    """As TensorFlow 1 wrote them: no object graph."""
    with building(), v1.Session(config=session_config()) as session:
        x = v1.placeholder(tf.float32, [None, 3], "x")
        partitioner = rng.choice([None, v1.fixed_size_partitioner(2)])
        start = v1.random_uniform_initializer(seed=rng.getrandbits(16))
        w = v1.get_variable("w", [3, 3], initializer=start, use_resource=True, partitioner=partitioner)
        y = chain(rng, lambda part: part, path.parent, 2, [static_table, captured_constant])(tf.matmul(x, w))
        session.run(v1.global_variables_initializer())
        v1.saved_model.simple_save(session, str(path), {"x": x}, {"y": y}, v1.tables_initializer())


def save_any(rng, path):
    rng.choice([save_module] * 4 + [save_keras, save_session])(rng, path)
    return path
