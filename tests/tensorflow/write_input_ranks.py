"""Writes model/shapes/input_ranks.inc: the ranks that each op's inputs may have, found by trying them in TensorFlow.

A rank counts as refused only if it is refused whichever attr is changed, and whether or not the sizes are known.
"""

import collections
import textwrap
from pathlib import Path

import tensorflow as tf
from bare_ops import bare_op, definition_of, plain_value, public_types, v1
from import_verdicts import verdicts

TABLE = Path(__file__).parents[2] / "model" / "shapes" / "input_ranks.inc"
# The last of each stands for all that are greater.
RANKS, LENGTHS = range(7), range(1, 10)


def attr_changes(op_type):
    yield {}
    for attr in definition_of(op_type).attr:
        if attr.type == "bool":
            yield {attr.name: v1.AttrValue(b=not attr.default_value.b)}
        elif attr.type == "int" and not attr.name.startswith("seed"):
            yield from ({attr.name: v1.AttrValue(i=number)} for number in (-1, 0, 2))
        elif attr.type == "list(type)":
            yield {attr.name: v1.AttrValue(list={"type": [*plain_value(definition_of(op_type), attr).list.type] * 2})}
        elif attr.type == "type" and op_type == "Bitcast":
            yield {attr.name: v1.AttrValue(type=tf.int8.as_datatype_enum)}
        yield from ({attr.name: v1.AttrValue(s=text)} for text in attr.allowed_values.list.s)


def accepted(trials):
    """The keys of those (key, graph) pairs that TensorFlow does not refuse."""
    keys = []
    found = verdicts(keys.append(key) or graph for key, graph in trials)
    return {key for key, verdict in zip(keys, found, strict=True) if not verdict.refusal}


def sound_settings():
    """For each type that imports when it is bare: pairs of attrs and inputs with which it does, the bare ones first."""
    changes = {op_type: list(attr_changes(op_type)) for op_type in public_types()}
    # Some attrs, such as an axis, need a first input of known rank.
    helps = {t: [{}, *({each.name: [None] * 4} for each in definition_of(t).input_arg[:1])] for t in changes}
    tried = [(t, at, way) for t in changes for at in range(len(changes[t])) for way in range(len(helps[t]))]
    sound = accepted(((t, at, way), bare_op(t, changes[t][at], helps[t][way])) for t, at, way in tried)
    settings = collections.defaultdict(list)
    for t, at, way in tried:
        if (t, 0, 0) in sound and (t, at, way) in sound and (way == 0 or (t, at, 0) not in sound):
            settings[t].append((changes[t][at], helps[t][way]))
    return settings


def accepted_shapes(settings, questions):
    """Those of the (type, argument, shape) triples that pass in some setting."""
    passed = accepted(((t, name, shape), bare_op(t, {}, {name: shape})) for t, name, shape in questions)

    def second_tries():
        for t, name, shape in (question for question in questions if question not in passed):
            for attrs, inputs in settings[t][1:]:
                yield (t, name, shape), bare_op(t, attrs, inputs | {name: shape})
            matrices = {each.name: [1, 1] for each in definition_of(t).input_arg}
            if len(shape) < 2 and len(matrices) > 1:
                yield (t, name, shape), bare_op(t, {}, matrices | {name: shape})
            if not shape:
                yield (t, name, shape), bare_op(t, {}, {name: -1})
            elif None in shape and len(shape) < 3:
                yield from (((t, name, shape), bare_op(t, {}, {name: [size] * len(shape)})) for size in (1, 2))

    return passed | accepted(second_tries())


def term(ranks, lengths):
    if len(lengths) == 1 and lengths != [LENGTHS[-1]]:
        return f"[{lengths[0]}]"
    if not ranks or ranks != list(range(ranks[0], ranks[-1] + 1)) or len(ranks) == len(RANKS):
        return "_"
    if ranks[-1] == RANKS[-1]:
        return f"{ranks[0]}+"
    return f"{ranks[0]}-{ranks[-1]}" if len(ranks) > 1 else str(ranks[0])


def main():
    settings = sound_settings()
    inputs = [(t, each.name) for t in settings for each in definition_of(t).input_arg if not each.type_list_attr]
    passed = accepted_shapes(settings, [(*each, (None,) * rank) for each in inputs for rank in RANKS])
    ranks = {each: [rank for rank in RANKS if (*each, (None,) * rank) in passed] for each in inputs}
    passed = accepted_shapes(settings, [(*each, (n,)) for each in inputs if ranks[each] == [1] for n in LENGTHS])
    rows = collections.defaultdict(list)
    for op_type in settings:
        own = [(op_type, argument.name) for argument in definition_of(op_type).input_arg]
        terms = [term(ranks.get(each), [n for n in LENGTHS if (*each, (n,)) in passed]) for each in own]
        if row := " ".join(terms).rstrip("_ "):
            rows[row].append(op_type)
    lines = [f"// Written by tests/tensorflow/{Path(__file__).name} with TensorFlow {tf.__version__}. Do not edit."]
    for row, types in sorted(rows.items()):
        lines.append(f'{{"{row}", "' + ' "\n    "'.join(textwrap.wrap(" ".join(types), 100)) + '"},')
    TABLE.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
