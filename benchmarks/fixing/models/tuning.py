"""Models that rules were written for."""

from .parts import ENCODER, PIXELS, SOUND, SPECTRUM, TARGET, TWO_STACKS, application, hugging_face, text

MODELS = {
    "EfficientNetB0": application("EfficientNetB0"),
    "MobileNetV3Small": application("MobileNetV3Small"),
    "RegNetX002": application("RegNetX002"),
    "t5": text("t5", TARGET, d_model=32, d_kv=16, d_ff=64, num_layers=3, num_heads=2),
    "roberta": text("roberta", **ENCODER),
    "deberta-v2": text("deberta-v2", relative_attention=True, pos_att_type=["c2p", "p2c"], **ENCODER),
    "bart": text("bart", TARGET, **TWO_STACKS),
    "xlnet": text("xlnet", d_model=32, n_layer=3, n_head=2, d_inner=64),
    "gptj": text("gptj", rotary_dim=8, n_embd=32, n_layer=4, n_head=2),
    "vit": hugging_face("vit", PIXELS, image_size=64, patch_size=16, **ENCODER),
    "swin": hugging_face(
        "swin", PIXELS, image_size=64, embed_dim=16, depths=[2, 2], num_heads=[1, 2], window_size=4
    ),
    "mobilevit": hugging_face("mobilevit", PIXELS, image_size=64, hidden_sizes=[32, 32, 32]),
    "wav2vec2": hugging_face("wav2vec2", SOUND, conv_dim=[16] * 7, **ENCODER),
    "whisper": hugging_face("whisper", SPECTRUM, TARGET, max_source_positions=30, **TWO_STACKS),
}
