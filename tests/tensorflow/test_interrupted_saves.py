"""A save that is killed, or that the disk refuses, leaves the old model or the new one, and never a mixture."""

import random
import shutil
import subprocess
import time

import pytest
import tensorflow as tf
from models import export, numbers
from support import PROGRAM


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A SavedModel with 8 MB in its variables, and as much in its graph."""
    members = {"w": numbers(1 << 21), "k": tf.constant(numbers(1 << 21))}
    return export(tmp_path_factory.mktemp("original") / "model", lambda m, x: x * m.w + m.k, numbers(1), **members)


def content(path):
    files = [path] if path.is_file() else [file for file in path.rglob("*") if file.is_file()]
    return {file.relative_to(path): file.read_bytes() for file in files}


@pytest.fixture(params=["file", "other folder", "in place"])
def save(request, original, tmp_path):
    """The command, its target, and a function that puts the old model back there."""
    target = tmp_path / "place" / ("model.pb" if request.param == "file" else "model")

    def reset():
        shutil.rmtree(target.parent, ignore_errors=True)
        target.parent.mkdir()
        if request.param == "file":
            target.write_bytes(b"old")
        else:
            shutil.copytree(original, target)
        if request.param == "other folder":
            (target / "variables" / "variables.index").write_bytes(b"old")

    reset()
    source = target if request.param == "in place" else original
    return [PROGRAM, "edit", source, "-o", target, "-e", "rename serving_default_x x"], target, reset


def test_killed_at_many_points(save):
    command, target, reset = save
    old = content(target)
    started = time.monotonic()
    subprocess.run(command, check=True, capture_output=True)
    duration, new = time.monotonic() - started, content(target)
    assert new != old
    moments = random.Random(1)
    for _ in range(30):
        reset()
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            time.sleep(moments.uniform(0.2, 1.1) * duration)
            process.kill()
        assert content(target) in (old, new)
    if content(target) == old:  # What a killed save has left behind does not stop the next one.
        subprocess.run(command, check=True, capture_output=True)
    assert content(target) == new


@pytest.mark.parametrize("blocks", [0, 1, 4096, 16384])
def test_file_size_limit(save, blocks):
    command, target, _ = save
    before = content(target.parent)
    limited = ["sh", "-c", f'trap "" XFSZ; ulimit -f {blocks}; exec "$@"', "sh", *command]
    done = subprocess.run(limited, capture_output=True, text=True)
    assert done.returncode == 2 and target.name in done.stderr
    assert content(target.parent) == before
    assert [entry.name for entry in target.parent.iterdir()] == [target.name]
