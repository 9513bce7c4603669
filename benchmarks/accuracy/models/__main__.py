"""Save each model of the SETs that is not there yet as DIRECTORY/SET/NAME. Needs TensorFlow 2.13.

Usage: python -m models DIRECTORY SET...
"""

import sys
from pathlib import Path

import tensorflow as tf

from . import (
    held_out_other,
    held_out_vision,
    hugging_face,
    tuning_mixed,
    tuning_other,
    tuning_stock,
    tuning_vision,
)

SETS = {
    "tuning": tuning_stock.MODELS + tuning_vision.MODELS + tuning_other.MODELS,
    "varied": tuning_mixed.MODELS,
    "held-out": held_out_vision.MODELS + held_out_other.MODELS,
    "hugging-face": hugging_face.HELD_OUT,
    "hugging-face-tuning": hugging_face.TUNING,
}

directory, *set_names = sys.argv[1:]
for set_name in set_names:
    for build in SETS[set_name]:
        folder = Path(directory, set_name, build.__name__)
        if not folder.exists():
            tf.keras.backend.clear_session()
            owner, serve = build()
            tf.saved_model.save(owner, str(folder), signatures=serve)
