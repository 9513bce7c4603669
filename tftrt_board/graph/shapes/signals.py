"""Shape rules for Fourier transforms and for the ops that analyse sound."""

from __future__ import annotations

from tftrt_board.graph.shapes.accessors import at, at_least, int_attr, nonzero
from tftrt_board.graph.shapes.arrays import as_shape
from tftrt_board.graph.shapes.dims import Dim, Symbol, batch_power, derive
from tftrt_board.graph.shapes.tensor_info import Inputs, TensorInfo, rule
from tftrt_board.model.graph import Op


def _frequencies(samples: Dim) -> Dim:
    return derive(lambda count: count // 2 + 1, samples)


@rule("RFFT RFFT2D RFFT3D IRFFT IRFFT2D IRFFT3D")
def _real_fft(op: Op, inputs: Inputs) -> TensorInfo:
    *outer, last = at_least(1, as_shape(at(inputs, 1)))
    batch = at(inputs, 0).dims[: -len(outer) - 1]
    return TensorInfo((*batch, *outer, _frequencies(last) if op.type.startswith("RFFT") else last))


@rule("AudioSpectrogram")
def _spectrogram(op: Op, inputs: Inputs) -> TensorInfo:
    samples, channels = at(inputs, 0).of_rank(2)
    if batch_power(samples):  # an input's first axis was taken for a batch, but is the sound's length
        samples = Symbol()
    window, stride = int_attr(op, "window_size"), nonzero(int_attr(op, "stride"))
    frames = derive(lambda count: max(0, (count - window) // stride + 1), samples)
    next_power_of_two = 1 << (window - 1).bit_length()
    return TensorInfo((channels, frames, _frequencies(next_power_of_two)))


@rule("Mfcc")
def _mfcc(op: Op, inputs: Inputs) -> TensorInfo:
    return TensorInfo((*at(inputs, 0).of_rank(3)[:2], int_attr(op, "dct_coefficient_count", 13)))
