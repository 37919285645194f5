"""A save that is killed, or that the disk refuses, leaves the old model or the new one, and never a mixture."""

import itertools
import os
import random
import shutil
import subprocess
import time

import pytest
import tensorflow as tf
from models import export, numbers
from support import PROGRAM, building, v1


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


RENAME_FAULTS = r"""
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>
/* As on NFS. */
int renameat2(int a, const char* from, int b, const char* to, unsigned flags) { errno = EINVAL; return -1; }
int rename(const char* from, const char* to) {
    static int count;
    if (++count == atoi(getenv("KILL_AT"))) raise(SIGKILL);
    if (count == atoi(getenv("FAIL_AT"))) { errno = EIO; return -1; }
    return syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
}
"""


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    """Runs the program, which is killed at its nth rename, or sees that fail."""
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], input=RENAME_FAULTS, text=True, check=True)

    def run(*words, kill=0, fail=0):
        faults = {"LD_PRELOAD": str(library), "KILL_AT": str(kill), "FAIL_AT": str(fail)}
        return subprocess.run([PROGRAM, *words], env=os.environ | faults, capture_output=True).returncode

    return run


def with_weight(folder, weight, kind):
    """A model whose graph and checkpoint both tell which it is."""
    folder.mkdir()
    if kind == "folder":
        return export(folder / "model", lambda m, x: x * m.w + weight, numbers(1), w=numbers(1) * weight)
    with building(), v1.Session() as session:
        session.run(v1.get_variable("w", initializer=weight).initializer)
        v1.train.Saver().save(session, str(folder / "model"), write_state=False)
    return folder / "model.meta"


@pytest.mark.parametrize("kind", ["meta", "folder"])
@pytest.mark.parametrize("fail", [0, 5], ids=["moving", "undoing"])
def test_killed_between_any_two_renames(graft, faulty, tmp_path, kind, fail):
    given, earlier = with_weight(tmp_path / "given", 2.0, kind), with_weight(tmp_path / "earlier", 1.0, kind)
    place = tmp_path / "place"
    target = place / earlier.name
    graph = target / "saved_model.pb" if kind == "folder" else target

    def visible():
        return {path: data for path, data in content(place).items() if ".saving-" not in str(path)}

    def save(**faults):
        shutil.rmtree(place, ignore_errors=True)
        shutil.copytree(earlier.parent, place)
        return faulty("edit", given, "-o", target, **faults)

    assert save() == 0
    old, new, finished = content(earlier.parent), content(place), 0
    for kill in itertools.count(fail + 1):
        status = save(kill=kill, fail=fail)
        # No other program can load a mixture.
        assert not graph.exists() or visible() in (old, new)
        finished += not graph.exists()
        graft("info", target)
        assert visible() in (old, new)
        if status >= 0:
            assert (status, content(place)) == ((2, old) if fail else (0, new))
            break
    assert finished >= 1


def test_a_full_disk_is_named_as_the_cause(graft, original, tmp_path):
    for words in ["value", original, "w", "-o", "out.npy"], ["render", original, "-o", "out.png"]:
        limited = ["sh", "-c", 'trap "" XFSZ; ulimit -f 1; exec "$@"', "sh", PROGRAM, *words]
        done = subprocess.run(limited, capture_output=True, text=True, cwd=tmp_path)
        assert done.returncode == 2 and "File too large" in done.stderr and words[-1] in done.stderr
