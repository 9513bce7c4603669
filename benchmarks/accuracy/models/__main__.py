"""Save every model that is not there yet as DIRECTORY/SET/NAME. Needs TensorFlow 2.13."""

import sys
from pathlib import Path

import tensorflow as tf

from . import held_out, tuning_other, tuning_vision

SETS = {"tuning": tuning_vision.MODELS + tuning_other.MODELS, "held-out": held_out.MODELS}

for set_name, models in SETS.items():
    for build in models:
        folder = Path(sys.argv[1], set_name, build.__name__)
        if not folder.exists():
            tf.keras.backend.clear_session()
            owner, serve = build()
            tf.saved_model.save(owner, str(folder), signatures=serve)
