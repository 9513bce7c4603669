"""Bytes to evidence, one module a format. No judgement."""
