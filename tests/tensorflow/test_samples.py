"""The bundled samples, and the edit that the manual starts with."""

import re
import shlex
from pathlib import Path

import numpy as np
from support import compute, v1

ROOT = Path(__file__).parents[2]


def read(path):
    return v1.GraphDef.FromString(path.read_bytes())


def test_loop_finds_a_root():
    assert np.isclose(compute(read(ROOT / "resources/samples/loop.pb"), "root:0", {"x:0": 49}), 7)


def test_first_edit_gives_the_same_probabilities(graft, tmp_path):
    sample = ROOT / "resources/samples/convnet.pb"
    [line] = re.findall(r"^ +graft (edit .*)$", (ROOT / "docs/getting-started.md").read_text(), re.MULTILINE)
    paths = {"convnet.pb": sample, "head.pb": tmp_path / "head.pb"}
    graft(*(paths.get(word, word) for word in shlex.split(line)))

    image = np.random.default_rng(0).integers(0, 256, (2, 28, 28, 3), np.uint8)
    pooled, expected = compute(read(sample), ["pool:0", "probabilities:0"], {"image:0": image, "is_training:0": False})
    head = read(paths["head.pb"])
    assert not {"Switch", "Merge", "Cast"} & {node.op for node in head.node}
    np.testing.assert_allclose(compute(head, "probabilities:0", {"pool:0": pooled}), expected)
