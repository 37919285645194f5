"""Tries a type's forms in a consumer, and writes those that came out right as a few lines.

For each dtype, every combination of attrs is tried at the usual rank. Other ranks, and operands that are computed, are
tried with the plainest attrs. A line lists words for each key, and stands for every combination of them.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import tensorflow as tf

from probes.consumers import Consumer
from probes.probe import Call, Probe, is_data
from probes.recipes import RECIPES, SIZES, Draw, Recipe

USUAL_RANKS = 4, 2
Line = dict[str, frozenset[str]]
INVALID = TypeError, ValueError, IndexError, OverflowError, tf.errors.OpError


def probes_of(op_type: str, recipe: Recipe, dtype: str, rank: int, vary: bool, layout: bool) -> list[Probe]:
    """Those that TensorFlow runs, with signed values if it takes them. Without `vary`, only the plainest."""
    found: list[Probe] = []
    for signed in True, False:
        try:
            call = Call(op_type, recipe, Draw(dtype, rank, signed))
        except INVALID:
            return []
        ports = [False, True] if len(call.definition.output_arg) > 1 else [False]
        operands = [name for name, given in call.given.items() if not is_data(given)]
        for attrs in call.settings():
            more = [(True, None) for _ in ports[1:]] + [(False, name) for name in ([] if found else operands)]
            try:
                for all_ports, computed in [(False, None), *(more if vary else [])]:
                    found.append(call.probe(attrs, all_ports, computed, layout))
            except INVALID:
                continue
            if not vary:
                break
        if found and any(want.dtype.kind != "f" or np.isfinite(want).any() for want in found[0].expected.values()):
            break
    return found


def lines_for(op_type: str, recipes: list[Recipe], dtype: str, consumer: Consumer) -> list[Line] | None:
    """None if TensorFlow itself does not take the dtype."""

    def at(rank: int, vary: bool, chosen: list[Recipe] = recipes) -> list[Probe]:
        return [p for recipe in chosen for p in probes_of(op_type, recipe, dtype, rank, vary, consumer.has_own_layout)]

    firsts = [probe for rank in USUAL_RANKS for probe in at(rank, False, recipes[:1])]
    if not firsts:
        return None
    usual = next((rank for rank in USUAL_RANKS if (p := at(rank, False, recipes[:1])) and all(consumer.judge(p))), None)
    if usual is None:
        return []
    varied = at(usual, True)
    ranked = [probe for rank in range(len(SIZES) + 1) if rank != usual for probe in at(rank, False)]
    verdicts = consumer.judge(varied + ranked)
    plain = {probe.computed for probe in at(usual, False)}
    seen: dict[str, dict[object, bool]] = defaultdict(lambda: defaultdict(lambda: True))
    for index, (probe, right) in enumerate(zip(varied + ranked, verdicts, strict=True)):
        attrs = tuple((key, word) for key, word in probe.form.items() if key != "rank")
        if probe.computed not in plain:
            seen["computed"][probe.computed] &= right
        elif index < len(varied):
            seen["attrs"][attrs] &= right
            seen["rank"].setdefault(probe.form["rank"], True)
        elif probe.form["rank"] not in {each.form["rank"] for each in varied}:
            seen["rank"][probe.form["rank"]] &= right
    kept = {kind: [key for key, right in found.items() if right] for kind, found in seen.items()}
    shared = {
        "rank": frozenset(map(str, kept["rank"])),
        "computed": frozenset().union(*plain, *kept.get("computed", [])),  # type: ignore[arg-type]
    }
    return [{key: frozenset([word]) for key, word in attrs} | shared for attrs in kept["attrs"]]  # type: ignore[attr-defined]


def merged(lines: list[Line]) -> list[Line]:
    """Lines that differ in one key become one."""
    for key in reversed(lines[0]) if lines else []:
        groups: dict[object, Line] = {}
        for line in lines:
            group = groups.setdefault(tuple(words for other, words in line.items() if other != key), dict(line))
            group[key] |= line[key]
        lines = list(groups.values())
    return lines


def seen_forms(consumer: Consumer, only: list[str]) -> Iterator[str]:
    recipes: dict[str, list[Recipe]] = defaultdict(list)
    for recipe in RECIPES:
        for op_type in recipe.types.split():
            recipes[op_type].append(recipe)
    for op_type in only or recipes:
        lines: list[Line] = []
        refusals = 0
        for dtype in consumer.dtypes:
            found = lines_for(op_type, recipes[op_type][: 1 if consumer.has_own_layout else None], dtype, consumer)
            lines += found or []
            refusals += found == []
            if refusals == 2 and not lines:
                break
        for line in merged(lines):
            yield " ".join([op_type, *(f"{key}={','.join(sorted(words))}" for key, words in line.items())])
