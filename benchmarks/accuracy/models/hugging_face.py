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
SOUND = tf.TensorSpec([None, None], tf.float32, "input_values")
SPECTRUM = tf.TensorSpec([None, 80, 60], tf.float32, "input_features")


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


def _text(kind, *more_specs, **sizes):
    return _model(kind, IDS, MASK, *more_specs, vocab_size=60, **sizes)


TUNING = [
    _text("t5", TARGET, d_model=16, d_kv=8, d_ff=32, num_layers=1, num_heads=2),
    _model("vit", PIXELS, image_size=32, patch_size=8, **ENCODER),
]
HELD_OUT = [
    _text("albert", embedding_size=8, **ENCODER),
    _text("bart", TARGET, **TWO_STACKS),
    _text("blenderbot", TARGET, **TWO_STACKS),
    _text("ctrl", n_embd=16, dff=32, n_layer=2, n_head=2),
    _text("deberta", relative_attention=True, **ENCODER),
    _text("electra", embedding_size=8, **ENCODER),
    _text("esm", pad_token_id=1, position_embedding_type="rotary", **ENCODER),
    _text("flaubert", pre_norm=True, **SMALL),
    _text(
        "funnel",
        block_sizes=[1, 1],
        d_model=16,
        n_head=2,
        d_head=8,
        d_inner=32,
        architectures=["FunnelModel"],
    ),
    _text("layoutlm", **ENCODER),
    _text("marian", TARGET, pad_token_id=1, decoder_start_token_id=1, **TWO_STACKS),
    _text("openai-gpt", **SMALL),
    _text("pegasus", TARGET, **TWO_STACKS),
    _text("rembert", input_embedding_size=8, output_embedding_size=8, **ENCODER),
    _text("xglm", d_model=16, ffn_dim=32, num_layers=2, attention_heads=2),
    _model("cvt", PIXELS, embed_dim=[8, 8, 16], num_heads=[1, 1, 2], depth=[1, 2, 3]),
    _model("deit", PIXELS, image_size=32, patch_size=8, **ENCODER),
    _model(
        "efficientformer", PIXELS, image_size=32, depths=[1, 2], hidden_sizes=[8, 16], dim=16, resolution=4
    ),
    _model("hubert", SOUND, conv_dim=[8, 8], conv_stride=[5, 2], conv_kernel=[10, 3], **ENCODER),
    _model("mobilevit", PIXELS, image_size=32, hidden_sizes=[16, 16, 16], neck_hidden_sizes=[8] * 7),
    _model("regnet", PIXELS, embedding_size=8, hidden_sizes=[16, 32], depths=[1, 1], groups_width=8),
    _model("vit_mae", PIXELS, image_size=32, patch_size=8, **ENCODER),
    _text("convbert", embedding_size=16, **ENCODER),
    _text("deberta-v2", relative_attention=True, **ENCODER),
    _text("distilbert", hidden_dim=32, **SMALL),
    _text("gpt2", **SMALL),
    _text("gptj", rotary_dim=4, **SMALL),
    _text("mobilebert", embedding_size=8, intra_bottleneck_size=8, num_feedforward_networks=2, **ENCODER),
    _text("mpnet", **ENCODER),
    _text("opt", ffn_dim=32, **SMALL),
    _text("roberta", **ENCODER),
    _text("roformer", **ENCODER),
    _text("xlm", **SMALL),
    _text("xlnet", d_model=16, n_layer=2, n_head=2, d_inner=32),
    _model("convnext", PIXELS, num_stages=2, hidden_sizes=[8, 16], depths=[1, 1]),
    _model(
        "data2vec-vision", PIXELS, image_size=32, patch_size=8, use_relative_position_bias=True, **ENCODER
    ),
    _model("resnet", PIXELS, embedding_size=8, hidden_sizes=[16, 32], depths=[1, 1]),
    _model("segformer", PIXELS, num_encoder_blocks=2, depths=[1, 1], hidden_sizes=[8, 16], sr_ratios=[2, 1]),
    _model("swin", PIXELS, image_size=32, embed_dim=8, depths=[2, 1], num_heads=[1, 2], window_size=4),
    _model("wav2vec2", SOUND, conv_dim=[8, 8], conv_stride=[5, 2], conv_kernel=[10, 3], **ENCODER),
    _model("whisper", SPECTRUM, TARGET, max_source_positions=30, **TWO_STACKS),
]
