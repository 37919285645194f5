"""The value and diff commands on variables that TensorFlow stored."""

import json

import numpy as np
import pytest
import tensorflow as tf

WEIGHTS = np.random.default_rng(0).normal(3, 2, (40, 25)).astype("float32")


def saved(folder, weights):
    module = tf.Module()
    module.w = tf.Variable(weights, name="w")
    module.steps = tf.Variable(7, name="steps")
    tf.saved_model.save(module, str(folder))
    return folder


def test_statistics_and_export_equal_numpys(graft, tmp_path):
    found = json.loads(graft("value", saved(tmp_path / "a", WEIGHTS), "w", "--json", "-o", tmp_path / "w.npy").stdout)
    np.testing.assert_array_equal(np.load(tmp_path / "w.npy"), WEIGHTS, strict=True)
    exact = WEIGHTS.astype("float64")
    figures = [found[key] for key in ("min", "max", "mean", "deviation")]
    assert figures == pytest.approx([exact.min(), exact.max(), exact.mean(), exact.std()])
    assert found["histogram"] == np.histogram(exact, 64)[0].tolist()


def test_a_damaged_variable_is_found_and_compared(graft, tmp_path):
    damaged = WEIGHTS.copy()
    damaged[0, :2] = np.nan, damaged[0, 1] + 0.5
    a, b = saved(tmp_path / "a", WEIGHTS), saved(tmp_path / "b", damaged)
    assert graft("value", a, "--non-finite").stdout == ""
    done = graft("value", b, "--non-finite", check=False)
    assert (done.returncode, done.stdout) == (1, "w: 1 NaN, 0 Inf\n")
    details = {op["op"]: op["details"] for op in json.loads(graft("diff", a, b, "--json", check=False).stdout)["ops"]}
    assert details["w"] == ["stored value: 2 of 1,000 elements changed, largest difference 0.5, 1 to or from NaN"]
    assert "steps" not in details
