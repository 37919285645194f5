"""Models in archives that other programs packed."""

import shutil
import zipfile

import pytest
import tensorflow as tf
from models import assert_close, export, numbers


@pytest.mark.parametrize("kind", ["tar", "gztar", "zip"])
def test_a_saved_model_is_taken_from_an_archive(graft, tmp_path, kind):
    x, w = numbers(3), numbers(3) + 1
    export(tmp_path / "packed" / "modèle" / "1", lambda m, x: x * m.w, x, w=w)
    archive = shutil.make_archive(tmp_path / "model", kind, tmp_path / "packed")
    graft("edit", archive, "-o", tmp_path / "out")
    loaded = tf.saved_model.load(str(tmp_path / "out"))
    assert_close(loaded.serve(x)["y"].numpy(), x * w)
    assert "never overwritten" in graft("edit", archive, "-o", archive, check=False).stderr


def test_a_bomb_is_refused(graft, tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("saved_model.pb", bytes(80 << 20))
    assert "times its size" in graft("info", tmp_path / "bomb.zip", check=False).stderr
