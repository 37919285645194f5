"""Forms that a consumer has by name but refuses or gets wrong. Adapted, each has to be right there."""

import consumers
import numpy as np
import pytest
import tensorflow as tf
from support import compute, v1
from test_targets import KERNEL, PICTURE, VECTOR, graph_of, is_right, numbers, passes

raw = tf.raw_ops
SQUARE = PICTURE[0, :4, :4, 0]


def ids(x):
    return tf.cast(abs(x[0, 0]) * 3, tf.int32)


def branches(x):
    return x + tf.cond(x[0, 0, 0, 0] > 9, lambda: tf.constant(1.0), lambda: tf.constant(2.0))


def other_branches(x):
    return x + tf.cond(x[0, 0, 0, 0] < 9, lambda: tf.constant(1.0), lambda: tf.constant(2.0))


FORMS = {
    "fake-quant": lambda x: tf.quantization.fake_quant_with_min_max_vars(x, -0.31, 0.7, 4, True),
    "training-batch-norm": lambda x: v1.nn.fused_batch_norm(x, numbers(6), numbers(6), data_format="NCHW")[0],
    "channels-first-bias": lambda x: tf.nn.bias_add(x, numbers(6), "NCHW"),
    "clip-by-tensors": lambda x: raw.ClipByValue(t=x, clip_value_min=-abs(x[:, ::-1]), clip_value_max=abs(x[:, ::-1])),
    "one-hot": lambda x: tf.one_hot(ids(x), 3, axis=1),
    "rows": lambda x: v1.where(x[0, :, 0, 0] > 0, x[0], -x[0]),
    "groups": lambda x: tf.nn.conv2d(x, KERNEL[:, :, :2], 2, "SAME"),
    "one-channel-groups": lambda x: tf.nn.conv2d(x, numbers(3, 3, 1, 8), 1, "SAME"),
    "strides-and-dilations": lambda x: tf.nn.conv2d(x, KERNEL, [1, 2], "SAME", dilations=[1, 2]),
    "ellipsis": lambda x: tf.einsum("...a,ab->...b", x, SQUARE),
    "band": lambda x: tf.linalg.band_part(x, 1, 2),
    "diagonal": lambda x: raw.MatrixDiag(diagonal=x[0]),
    "roll": lambda x: tf.roll(x, [-7, 1], [1, -1]),
    "patches": lambda x: tf.image.extract_patches(x, [1, 3, 2, 1], [1, 2, 1, 1], [1, 1, 2, 1], "SAME"),
    "space-to-depth": lambda x: tf.nn.space_to_depth(x, 3),
    "gradient": lambda x: tf.gradients(tf.tanh(tf.nn.relu6(x * 9))[:, 1:5:2, -1] ** 2, x)[0],
    "cumulative": lambda x: tf.cumsum(x, -2),
    "segments": lambda x: tf.math.unsorted_segment_sum(x[0], [2, -1, 0, 2, 2, 0], 4),
    "contrast": lambda x: tf.image.adjust_contrast(x, 3),
    "loss": lambda x: tf.nn.l2_loss(x) + tf.nn.sparse_softmax_cross_entropy_with_logits(ids(x)[:, 0], x[0, 0]),
    "soft-loss": lambda x: raw.SoftmaxCrossEntropyWithLogits(features=x[0, 0], labels=tf.nn.softmax(x[0, 1]))[0],
    "shapes": lambda x: tf.cast(tf.add_n(tf.shape_n([tf.where(x > 0), tf.where(x > 0.5)])), tf.float32),
    "invert": lambda x: tf.cast(tf.bitwise.invert(ids(x) - 1), tf.float32),
    "halves": lambda x: tf.cast(tf.tanh(tf.cast(tf.round(x), tf.half) * 99), tf.float32),
    "resized-bytes": lambda x: tf.image.resize(tf.cast(abs(x) * 250, tf.uint8), [9, 7]),
    "arc-tangent": tf.atan,
    "new-axes": lambda x: tf.reduce_sum(
        tf.cast(tf.where(x > 0)[:, : ids(x)[0, 0] + 2], tf.float32)[None, ..., None], 1
    ),
    "branches": branches,
    "other-branches": other_branches,
}
OPENCV_FORMS = {
    "boxes": lambda x: tf.squeeze(
        tf.concat([tf.reshape(tf.nn.conv2d(x, KERNEL, n, "SAME"), [1, -1, 1, 2]) for n in (1, 2)], 1), 2
    ),
    "groups": FORMS["groups"],
    "masked-start": lambda x: tf.strided_slice(
        tf.nn.conv2d(x, KERNEL, 1, "SAME"), [0, 2, 1, 0], [1, 4, 4, 4], begin_mask=2
    ),
}


def assert_right(graft, target, graph, x=PICTURE):
    out = graft.folder / ("adapted.json" if target == "tfjs" else "adapted.pb")
    graft("edit", graft.store(graph), "-o", out, "-e", f"adapt {target} --to y")
    if target == "tflite":
        lite = tf.lite.Interpreter(model_content=v1.lite.TFLiteConverter.from_frozen_graph(out, ["x"], ["y"]).convert())
        lite.allocate_tensors()
        lite.set_tensor(lite.get_input_details()[0]["index"], x)
        lite.invoke()
        got = lite.get_tensor(lite.get_output_details()[0]["index"])
    else:
        got = (consumers.in_tfjs if target == "tfjs" else consumers.in_opencv)(out, x)
    assert is_right(got, compute(graph, "y:0", {"x:0": x}))


@pytest.mark.parametrize("target", ["tfjs", "tflite"])
@pytest.mark.parametrize("name", FORMS)
def test_an_adapted_form_is_right(graft, name, target):
    assert_right(graft, target, graph_of(FORMS[name]))


@pytest.mark.parametrize("name", OPENCV_FORMS)
def test_an_adapted_form_is_right_in_opencv(graft, name):
    assert_right(graft, "opencv", graph_of(OPENCV_FORMS[name]))


@pytest.mark.parametrize("target", ["tfjs", "tflite"])
def test_a_map_over_rows_is_right(graft, target):
    assert_right(graft, target, graph_of(lambda x: tf.map_fn(lambda row: row * 2, x[0]), switches=False))


def test_a_bias_on_as_many_examples_as_channels_is_right_in_opencv(graft):
    x = numbers(4, 3, 3, 4)
    assert_right(graft, "opencv", graph_of(lambda x: tf.nn.bias_add(tf.tanh(x), VECTOR), x.shape), x)


@pytest.mark.parametrize(
    ("target", "build"),
    [
        ("tfjs", lambda x: raw.Div(x=ids(x) - 2, y=2)),
        ("tfjs", lambda x: tf.reduce_mean(ids(x), 1)),
        ("tfjs", lambda x: tf.cast(ids(x), tf.int64) + np.int64(2**40)),
        ("tflite", lambda x: tf.tanh(tf.cast(x, tf.float64))),
        ("opencv", lambda x: tf.math.l2_normalize(x, 1)),
    ],
)
def test_a_form_that_was_not_seen_to_be_right_is_in_the_way(graft, target, build):
    assert not passes(graft, graft.store(graph_of(build)), target)
