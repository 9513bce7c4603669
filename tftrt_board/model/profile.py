"""Measured time, as a TensorFlow profile gives it."""

from dataclasses import dataclass


@dataclass
class Profile:
    path: str
