"""Pieces that the models share. Each model is a function that returns its traced serving function."""

import tensorflow as tf
from tensorflow import keras

ENCODER = {"hidden_size": 32, "num_hidden_layers": 6, "num_attention_heads": 2, "intermediate_size": 64}
TWO_STACKS = {
    "d_model": 32,
    **{f"{stack}_layers": 3 for stack in ("encoder", "decoder")},
    **{f"{stack}_attention_heads": 2 for stack in ("encoder", "decoder")},
    **{f"{stack}_ffn_dim": 64 for stack in ("encoder", "decoder")},
}
IDS, MASK, TARGET = (
    tf.TensorSpec([None, None], tf.int32, name)
    for name in ("input_ids", "attention_mask", "decoder_input_ids")
)
PIXELS = tf.TensorSpec([None, 3, 64, 64], tf.float32, "pixel_values")
SOUND = tf.TensorSpec([None, 4000], tf.float32, "input_values")
SPECTRUM = tf.TensorSpec([None, 80, 60], tf.float32, "input_features")


def served(model):
    specs = [tf.TensorSpec(each.shape, each.dtype, each.name) for each in model.inputs]
    call = tf.function(lambda *inputs: model(inputs if len(inputs) > 1 else inputs[0], training=False))
    return model, call.get_concrete_function(*specs)


def application(name, size=96):
    return lambda: served(getattr(keras.applications, name)(weights=None, input_shape=(size, size, 3)))


def served_by_name(model, *specs):
    @tf.function
    def serve(*inputs):
        return model({spec.name: x for spec, x in zip(specs, inputs)}, training=False)[0]

    return model, serve.get_concrete_function(*specs)


def hugging_face(kind, *specs, **sizes):
    def build():
        import transformers

        model = transformers.TFAutoModel.from_config(transformers.AutoConfig.for_model(kind, **sizes))
        return served_by_name(model, *specs)

    return build


def text(kind, *more_specs, **sizes):
    return hugging_face(kind, IDS, MASK, *more_specs, vocab_size=500, **sizes)
