"""Random steps on SavedModels of random parts. Whatever Graft accepts must run, and alike, in both loaders.

GRAFT_MODELS sets how many models, GRAFT_CASES how many edits of each, and SEED which.
"""

import json
import os
import random
import shutil
from dataclasses import dataclass

import numpy as np
import pytest
import tensorflow as tf
from model_parts import save_any
from models import meta_graph
from support import session_config, v1

MODELS = range(int(os.environ.get("GRAFT_MODELS", "12")))
CASES = int(os.environ.get("GRAFT_CASES", "6"))
X = np.float32([[0.5, -1, 2], [1.5, 0.25, -0.75]])
DEFAULT = "serving_default"


def close(got, want):
    np.testing.assert_allclose(got, want, rtol=2e-4, atol=2e-5)


def only(values):
    (value,) = tf.nest.flatten(values)
    return value


def in_session(path, x, key=DEFAULT):
    """Every input is fed x."""
    with tf.Graph().as_default(), v1.Session(config=session_config()) as session:
        signature = v1.saved_model.load(session, ["serve"], str(path)).signature_def[key]
        fetches = {name: info.name for name, info in signature.outputs.items()}
        return only(session.run(fetches, {info.name: x for info in signature.inputs.values()}))


def in_python(loaded, x, key=DEFAULT):
    signature = loaded.signatures[key]
    return only(signature(**{name: tf.constant(x) for name in signature.structured_input_signature[1]})).numpy()


def slope(loaded):
    x = tf.constant(X)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = only(loaded.serve(x))
    return tape.gradient(y, x, unconnected_gradients="zero").numpy()


@dataclass
class Edit:
    """Steps, and what the edited model must compute, given what it did before. None leaves that open."""

    steps: list
    expected: object = None


def unchanged(before):
    return before


class Editor:
    """Makes random edits that fit the model as it is saved at `path`."""

    def __init__(self, rng, graft, path, other):
        self.rng, self.graft, self.path, self.other = rng, graft, path, other
        self.meta = meta_graph(path)
        signature = self.meta.signature_def[DEFAULT]
        self.inputs = {key: info.name for key, info in signature.inputs.items()}
        self.x, self.y = self.inputs[min(self.inputs)], only(dict(signature.outputs)).name
        self.fresh = f"new{rng.getrandbits(16)}"

    def signature(self, output):
        inputs = " ".join(f"--input {key}={name}" for key, name in self.inputs.items())
        return f"set-signature {DEFAULT} {inputs} --output result={output}"

    def anywhere(self):
        """A function that the signature runs, or the top level: the flag for it, and its ops."""
        bodies = {f.signature.name: f.node_def for f in self.meta.graph_def.library.function}
        flag, nodes = [], [n for n in self.meta.graph_def.node if n.name == self.y.split(":")[0]]
        while (
            called := [a.func.name for n in nodes for a in n.attr.values() if a.func.name]
        ) and self.rng.random() < 0.8:
            flag = ["--function", self.rng.choice(sorted(called))]
            nodes = bodies[flag[1]]
        return flag, list(nodes if flag else self.meta.graph_def.node)

    def rows(self, flag):
        """The tensors that are shaped like the input."""
        tensors = json.loads(self.graft("tensors", self.path, "--json", *flag).stdout)
        return [name for name, t in tensors.items() if t == {"dtype": "float32", "shape": [-1, 3]}] or [self.x]

    def keeping(self):
        flag, nodes = self.anywhere()
        where, op = " ".join(flag), self.rng.choice(nodes).name
        steps = ["inline", f"inline {where}", "freeze", f"freeze --to {self.y}", f"extract --to {self.y}"]
        steps += [self.signature(self.y), f"rename {op} {self.fresh} {where}", f"bypass --type Identity {where}"]
        steps += ["add-defaults", f"set-shape {self.x[:-2]} [?,?]", f"duplicate {op} {where}"]
        steps += [f"rename-key {min(self.inputs)} {self.fresh}", "simplify", "simplify --skip inline"]
        steps += ["rewrite Mul(a,b) Neg(Mul(Neg(a),b)) --if-found", f"insert {self.y} Mul(x,1)"]
        return Edit([self.rng.choice(steps)], unchanged)

    def negating_the_output(self):
        steps = [f"add {self.fresh} Neg --input {self.y}", self.signature(self.fresh)]
        return Edit(steps, lambda before: lambda x: -before(x))

    def negating_the_input(self):
        if self.x == self.y:
            return self.keeping()
        steps = [f"add {self.fresh} Neg --input {self.x}", f"reroute {self.x}={self.fresh}"]
        steps = self.rng.choice([steps, [f"insert {self.x} Neg(x)"]])
        return Edit(steps, (lambda before: lambda x: before(-x)) if len(self.inputs) == 1 else None)

    def joining(self):
        theirs = meta_graph(self.other).signature_def[DEFAULT]
        start, end = only(dict(theirs.inputs)).name, only(dict(theirs.outputs)).name
        steps = [
            f"import {self.other} --scope {self.fresh} --map {start}={self.y}",
            self.signature(f"{self.fresh}/{end}"),
        ]
        steps = self.rng.choice([steps, [f"append {self.other}"]])
        return Edit(steps, lambda before: lambda x: in_python(tf.saved_model.load(str(self.other)), before(x)))

    def rewiring(self):
        flag, _ = self.anywhere()
        old, new = (self.rng.choice(self.rows(flag)) for _ in range(2))
        steps = [f"reroute {old}={new}", f"cut {old}", f"extract --to {self.y} --stop {old}", f"extract --to {old}"]
        return Edit([f"{self.rng.choice(steps)} {' '.join(flag)}"])

    def setting_a_value(self):
        variables = [n for n in self.meta.graph_def.node if n.op == "VarHandleOp" and n.attr["dtype"].type == 1]
        if not variables:
            return self.keeping()
        variable = self.rng.choice(variables)
        corner = [0] * len(variable.attr["shape"].shape.dim)
        return Edit([f"set-value {variable.name} 0.125 --at '{corner}'"])

    def harming_the_loaders(self):
        """Aims at what restores and initialises, which no signature reads."""
        op = self.rng.choice(self.meta.graph_def.node)
        steps = [f"delete {op.name} --with-readers", f"delete {op.name}"]
        steps += [f"remove-control {op.name} {name}" for name in op.input if name.startswith("^")]
        steps += [f"cut {op.name}"] if op.op == "VarHandleOp" else []
        return Edit([self.rng.choice(steps)])

    def any(self):
        kinds = [self.keeping] * 6 + [self.negating_the_output, self.negating_the_input, self.joining]
        return self.rng.choice([*kinds, self.rewiring, self.rewiring, self.setting_a_value, self.harming_the_loaders])()


def floats_of(variables):
    return {v.numpy().tobytes() for v in variables if v.dtype == tf.float32}


def methods_of(loaded):
    """Every function object that the loaded model still has, by its path."""
    found, seen, pending = {}, set(), [("", loaded)]
    while pending:
        path, holder = pending.pop()
        for name, child in vars(holder).items():
            if isinstance(child, tf.types.experimental.PolymorphicFunction):
                found[path + name] = child
            elif type(child).__name__ == "_UserObject" and id(child) not in seen:
                seen.add(id(child))
                pending.append((f"{path}{name}.", child))
    return found


def assert_methods_are_current(before, after, answer, warnings):
    """Each method that is left runs. One that gave the signature's numbers gives the new ones."""
    old, new = methods_of(before), methods_of(after)
    assert all(path in warnings for path in old.keys() - new.keys())
    for path, method in new.items():
        for trace in method.concrete_functions:
            result = only(trace(*[tf.constant(X)] * len(tf.nest.flatten(trace.structured_input_signature))))
            if path in ("inner.net", "__call__") and np.allclose(only(old[path](X)), in_python(before, X)):
                close(result, answer)


def assert_sound(graft, source, out, edit, warnings):
    before, after = tf.saved_model.load(str(source)), tf.saved_model.load(str(out))
    answer = in_python(after, X)
    close(in_session(out, X), answer)
    if edit.expected:
        close(answer, edit.expected(lambda x: in_python(before, x))(X))
    assert graft("check", out).returncode == 0
    if meta_graph(source).HasField("object_graph_def"):
        assert_methods_are_current(before, after, answer, warnings)

    parts_twins = any(step.startswith("set-signature") for step in edit.steps)
    was_twin = "serve" in before.signatures and np.allclose(in_python(before, X, "serve"), in_python(before, X))
    if was_twin and not parts_twins and not (source / "parted").exists():
        close(in_python(after, X, "serve"), answer)
    if parts_twins and "serve" in after.signatures:
        (out / "parted").touch()
    if hasattr(before, "serve") and "serve" not in after.signatures and (source / "parted").exists():
        # The method was parted from the default signature, and has lost its own.
        if parts_twins and "serve" not in warnings:
            close(only(after.serve(X)), only(before.serve(X)))
    elif hasattr(before, "serve") and "serve" not in warnings:
        own = "serve" if "serve" in after.signatures else DEFAULT
        close(
            only(after.serve(*[X] * len(after.signatures[own].structured_input_signature[1]))), in_python(after, X, own)
        )
    if hasattr(before, "other") and "other" not in warnings and not edit.steps[0].startswith("set-value"):
        close(after.other(X), before.other(X))
    if (
        edit.steps[0].startswith(("inline", "rename "))
        and hasattr(before, "serve")
        and len(before.serve.input_signature) == 1
    ):
        close(slope(after), slope(before))
        assert floats_of(getattr(after, "variables", [])) == floats_of(getattr(before, "variables", []))

    if meta_graph(out).HasField("object_graph_def"):
        again = out.with_name("again")
        tf.saved_model.save(after, str(again), dict(after.signatures))
        close(in_python(tf.saved_model.load(str(again)), X), answer)
        shutil.rmtree(again)


@pytest.mark.parametrize("number", MODELS)
def test_accepted_steps_leave_a_model_that_every_loader_runs(graft, tmp_path, number, record_property):
    rng = random.Random(f"{os.environ.get('SEED', '0')}/{number}")
    first, other = (save_any(rng, tmp_path / name) for name in ("first", "other"))
    source, accepted = first, 0
    for case in range(CASES):
        edit, out = Editor(rng, graft, source, other).any(), tmp_path / f"case{case}"
        done = graft("edit", source, "-o", out, *(f"--step={step}" for step in edit.steps), check=False)
        print(source.name, "->", out.name, edit.steps, done.returncode, done.stderr)
        assert done.returncode in (0, 1)
        if done.returncode:
            # What keeps the numbers has no reason to be refused, but for a table that cannot be frozen.
            assert not edit.expected or edit.steps[0].startswith(("freeze", "duplicate"))
            assert not out.exists()
        elif (meta := meta_graph(out)) != meta_graph(source) and meta.signature_def[DEFAULT].inputs:
            assert_sound(graft, source, out, edit, done.stderr)
            accepted += 1
            source = rng.choice([first, out, out])
    record_property("accepted", accepted)
    assert accepted > 0
