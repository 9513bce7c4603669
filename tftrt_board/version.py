"""The version number. setup.py runs this file by itself, so it imports nothing."""

VERSION = "0.2.0"
