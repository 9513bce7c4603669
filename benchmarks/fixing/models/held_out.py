"""Models that no rule was written for. Move one to tuning.py before fixing what it shows."""

from tensorflow import keras
from tensorflow.keras import layers

from .parts import ENCODER, PIXELS, SOUND, TARGET, TWO_STACKS, application, hugging_face, served, text


def gru_tagger():
    ids = keras.Input((24,), dtype="int32", name="ids")
    x = layers.Embedding(500, 32)(ids)
    for _ in range(2):
        x = layers.Bidirectional(layers.GRU(32, return_sequences=True))(x)
    return served(keras.Model(ids, layers.Dense(9, "softmax")(layers.LayerNormalization()(x))))


def temporal_convolutions():
    series = keras.Input((200, 8), name="series")
    x = layers.Conv1D(16, 1)(series)
    for rate in (1, 2, 4, 8, 16, 32):
        y = layers.Conv1D(16, 3, padding="causal", dilation_rate=rate, activation="relu")(x)
        x = layers.LayerNormalization()(x + y)
    return served(keras.Model(series, layers.Dense(1)(x[:, -1])))


def atrous_segmenter():
    body = keras.applications.MobileNetV2((128, 128, 3), include_top=False, weights=None)
    deep, fine = (body.get_layer(f"block_{index}_expand_relu").output for index in (13, 3))
    branches = [layers.SeparableConv2D(32, 3, padding="same", dilation_rate=rate)(deep) for rate in (2, 4, 6)]
    pooled = layers.Conv2D(32, 1)(layers.GlobalAveragePooling2D(keepdims=True)(deep))
    x = layers.Concatenate()([*branches, layers.UpSampling2D(8, interpolation="bilinear")(pooled)])
    x = layers.UpSampling2D(4, interpolation="bilinear")(layers.Conv2D(32, 1, activation="relu")(x))
    x = layers.Conv2D(21, 3, padding="same")(layers.Concatenate()([x, fine]))
    return served(keras.Model(body.input, layers.Resizing(128, 128)(x)))


def convolutional_lstm():
    frames = keras.Input((8, 16, 16, 3), name="frames")
    x = layers.ConvLSTM2D(8, 3, padding="same", return_sequences=True)(frames)
    x = layers.Conv3D(3, 3, padding="same", activation="sigmoid")(layers.BatchNormalization()(x))
    return served(keras.Model(frames, x))


MODELS = {
    **{name: application(name) for name in ("Xception", "DenseNet121", "EfficientNetV2B1", "RegNetY004")},
    "gru-tagger": gru_tagger,
    "temporal-convolutions": temporal_convolutions,
    "atrous-segmenter": atrous_segmenter,
    "convolutional-lstm": convolutional_lstm,
    "albert": text("albert", embedding_size=16, **ENCODER),
    "distilbert": text("distilbert", dim=32, hidden_dim=64, n_layers=6, n_heads=2),
    "electra": text("electra", embedding_size=16, **ENCODER),
    "mpnet": text("mpnet", **ENCODER),
    "convbert": text("convbert", embedding_size=32, **ENCODER),
    "roformer": text("roformer", **ENCODER),
    "xlm": text("xlm", emb_dim=32, n_layers=6, n_heads=2),
    "opt": text("opt", hidden_size=32, num_hidden_layers=6, num_attention_heads=2, ffn_dim=64),
    "ctrl": text("ctrl", n_embd=32, dff=64, n_layer=6, n_head=2),
    "marian": text("marian", TARGET, pad_token_id=1, decoder_start_token_id=1, **TWO_STACKS),
    "deit": hugging_face("deit", PIXELS, image_size=64, patch_size=16, **ENCODER),
    "cvt": hugging_face("cvt", PIXELS, embed_dim=[16, 16, 32], num_heads=[1, 1, 2], depth=[1, 2, 3]),
    "segformer": hugging_face("segformer", PIXELS, hidden_sizes=[16, 16, 40, 32]),
    "data2vec-vision": hugging_face(
        "data2vec-vision", PIXELS, image_size=64, use_relative_position_bias=True, **ENCODER
    ),
    "efficientformer": hugging_face(
        "efficientformer", PIXELS, image_size=64, depths=[2, 3], hidden_sizes=[16, 32], dim=32, resolution=8
    ),
    "hubert": hugging_face("hubert", SOUND, conv_dim=[16] * 7, **ENCODER),
}
