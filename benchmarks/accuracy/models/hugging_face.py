"""Hugging Face's own code for well-known models, at a tiny size. Needs `transformers` 4.35.

No rule was adjusted on HELD_OUT. Move a model to TUNING before fixing what it shows.
"""

import tensorflow as tf

from .parts import owned

SMALL = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
ENCODER = {**SMALL, "intermediate_size": 32}
TWO_STACKS = {
    "d_model": 16,
    **{f"{stack}_layers": 1 for stack in ("encoder", "decoder")},
    **{f"{stack}_attention_heads": 2 for stack in ("encoder", "decoder")},
    **{f"{stack}_ffn_dim": 32 for stack in ("encoder", "decoder")},
}
IDS, MASK, TARGET = (
    tf.TensorSpec([None, None], tf.int32, name)
    for name in ("input_ids", "attention_mask", "decoder_input_ids")
)
PIXELS = tf.TensorSpec([None, 3, 32, 32], tf.float32, "pixel_values")


def _model(kind, *specs, **sizes):
    def build():
        import transformers  # the other sets run without it

        model = transformers.TFAutoModel.from_config(transformers.AutoConfig.for_model(kind, **sizes))

        @tf.function
        def serve(*inputs):
            return model({spec.name: x for spec, x in zip(specs, inputs)}, training=False)[0]

        return owned(serve.get_concrete_function(*specs))

    build.__name__ = kind
    return build


TUNING = []
HELD_OUT = [
    _model("distilbert", IDS, MASK, vocab_size=60, dim=16, n_layers=2, n_heads=2, hidden_dim=32),
    _model("roberta", IDS, MASK, vocab_size=60, **ENCODER),
    _model("gpt2", IDS, MASK, vocab_size=60, **SMALL),
    _model("t5", IDS, MASK, TARGET, vocab_size=60, d_model=16, d_kv=8, d_ff=32, num_layers=1, num_heads=2),
    _model("bart", IDS, MASK, TARGET, vocab_size=60, **TWO_STACKS),
    _model("deberta-v2", IDS, MASK, vocab_size=60, relative_attention=True, **ENCODER),
    _model("mpnet", IDS, MASK, vocab_size=60, **ENCODER),
    _model("vit", PIXELS, image_size=32, patch_size=8, **ENCODER),
    _model("resnet", PIXELS, embedding_size=8, hidden_sizes=[16, 32], depths=[1, 1]),
    _model(
        "whisper",
        tf.TensorSpec([None, 80, 60], tf.float32, "input_features"),
        TARGET,
        max_source_positions=30,
        **TWO_STACKS,
    ),
]
