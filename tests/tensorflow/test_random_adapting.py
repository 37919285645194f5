"""Adapts random stacks of Keras layers, and runs each in the real consumers. ROUNDS and SEED choose more or others."""

import os
import random

import keras
import pytest
from keras import layers
from test_targets import is_right, numbers, run_in

FIRST = int(os.environ.get("SEED", "0"))
SEEDS = range(FIRST, FIRST + int(os.environ.get("ROUNDS", "4")))
SUFFIXES = {"opencv": ".pb", "tfjs": ".json", "tflite": "", "tensorflow-2.8": ""}
ACTIVATIONS = [None, "relu", "relu6", "gelu", "swish", "hard_swish", "elu", "selu", "mish", "softsign", "leaky_relu"]


def picture_layer(chance, x):
    channels, activation = x.shape[-1], chance.choice(ACTIVATIONS)
    merge = chance.choice([layers.Add, layers.Subtract, layers.Maximum, layers.Multiply, layers.Concatenate])
    choices = [
        layers.Conv2D(4, 3, chance.choice([1, 2]), "same", activation=activation, bias_initializer="random_normal"),
        layers.DepthwiseConv2D(3, padding="same", dilation_rate=chance.choice([1, 2]), activation=activation),
        layers.Conv2DTranspose(4, 2, 2),
        layers.BatchNormalization(beta_initializer="random_normal", gamma_initializer="random_normal"),
        layers.LayerNormalization(),
        layers.AveragePooling2D(2, padding="same"),
        layers.UpSampling2D(interpolation=chance.choice(["nearest", "bilinear"])),
        layers.ZeroPadding2D(((1, 0), (2, 1))),
        layers.PReLU("random_normal", shared_axes=[1, 2]),
        lambda x: merge()([layers.Conv2D(channels, 1, activation=activation)(x), x]),
        lambda x: x * layers.Reshape((1, 1, channels))(layers.Dense(channels, activation)(layers.GlobalAvgPool2D()(x))),
    ]
    return chance.choice(choices)(x)


def sequence_layer(chance, x):
    recurrent = chance.choice([layers.LSTM, layers.GRU, layers.SimpleRNN])
    choices = [
        recurrent(4, return_sequences=True),
        layers.Bidirectional(recurrent(2, return_sequences=True)),
        layers.Conv1D(4, 3, padding="causal", activation=chance.choice(ACTIVATIONS)),
        layers.LayerNormalization(),
        lambda x: layers.MultiHeadAttention(2, 3)(x, x),
    ]
    return chance.choice(choices)(x)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("add_layer", "shape"), [(picture_layer, (8, 8, 3)), (sequence_layer, (6, 4))])
def test_every_consumer_gives_what_keras_gave(graft, add_layer, shape, seed):
    chance = random.Random(seed)
    keras.utils.set_random_seed(seed)
    last = first = keras.Input(shape)
    for _ in range(3):
        last = add_layer(chance, last)
    model = keras.Model(first, layers.Dense(3)(layers.Flatten()(last)))
    model.export(str(graft.folder / "model"), verbose=False)
    x = numbers(1, *shape)
    want = model(x).numpy()
    for target, suffix in SUFFIXES.items():
        if (target, add_layer) == ("opencv", sequence_layer):
            continue
        out = graft.folder / (target.replace(".", "") + suffix)
        graft("edit", graft.folder / "model", "-o", out, "-e", "set-batch 1", "-e", f"adapt {target}")
        assert is_right(run_in(target, graft, out, x, want), want), target
