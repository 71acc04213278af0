"""An int8 linear layer that keeps a tagger's accuracy.

An encoder's activations are huge at a few tokens, so each token has its own scale. They are also
huge in a few channels, so each channel's mean moves into the bias, and part of its spread into the
weights (SmoothQuant; Xiao et al., 2023). GELU's outputs are sparse, and do better without that.
"""

import torch
from torch import Tensor
from torch.nn.functional import linear

# Each layer measures its channels on these, so that results don't depend on the user's first batch.
CALIBRATION = (
    "Last summer me and my friends was going to the mountains , and we has seen alot of animal .",
    "He said : \" I do n't know nothing about it \" ( which was n't true ) .",
    "In conclusion , transport should be cheaper than 20 years ago because it reduces noise .",
    "Dear Sir , i am writting for apply to the job in London ?",
    "Although the results were surprising , few have questioned the committee 's methods .",
    "Thank you !",
)
_SMOOTHING = 0.7  # how much of a channel's spread the weights take
_GELU_DIP = 0.17  # GELU is never lower, so few of the 256 levels need lie below zero
_GELU_ZERO = 16
_TINY = 1e-4
# Adding this to a float32 rounds it, and leaves the integer in its lowest byte.
_ROUNDER = 1.5 * 2**23


class Int8Linear:
    """Its first call calibrates it, and is computed in floating point."""

    def __init__(self, weight: Tensor, bias: Tensor, *, with_gelu: bool, after_gelu: bool) -> None:
        self._weight, self._bias = weight, bias
        self._with_gelu, self._after_gelu = with_gelu, after_gelu
        self._zero = _GELU_ZERO if after_gelu else 128
        # A row, because torch broadcasts a single number far more slowly.
        self._rounder = torch.full(weight.shape[1:], _ROUNDER + self._zero)
        self._calibrated = False

    def _calibrate(self, x: Tensor) -> None:
        weight = self._weight
        if not self._after_gelu:
            spread, mean = torch.std_mean(x, 0, correction=0)
            heaviest = weight.abs().amax(0).clamp(min=_TINY)
            self._smoothing = heaviest ** (1 - _SMOOTHING) / spread.clamp(min=0.03) ** _SMOOTHING
            self._shift, self._bias = -mean * self._smoothing, self._bias + weight @ mean
            weight = weight / self._smoothing
        self._scales = weight.abs().amax(1).clamp(min=_TINY) / 127
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        quantized = (weight / self._scales[:, None]).round_().to(torch.int8)
        self._weight = torch.ops.onednn.qlinear_prepack(quantized, [512, weight.shape[1]])
        self._calibrated = True

    def _product(self, x: Tensor) -> Tensor:
        if self._after_gelu:
            steps = x.amax(1, keepdim=True).div_(255 - self._zero).clamp_(_GELU_DIP / self._zero)
        else:
            x = torch.addcmul(self._shift, x, self._smoothing)
            steps = x.abs().amax(1, keepdim=True).div_(127).clamp_(_TINY)
        # Unsigned, because oneDNN has no fast kernel for signed inputs.
        levels = torch.addcdiv(self._rounder, x, steps, out=x).view(torch.int32).to(torch.uint8)
        weights = self._weight, self._scales, self._zeros
        y = torch.ops.onednn.qlinear_pointwise.default(
            levels, 1.0, self._zero, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, y, steps, out=y)

    def __call__(self, x: Tensor) -> Tensor:
        """It overwrites an input that comes from GELU."""
        if self._calibrated:
            y = self._product(x)
        else:
            y = linear(x, self._weight, self._bias)
            self._calibrate(x)
        return torch.ops.aten.gelu_(y) if self._with_gelu else y
