"""An int8 linear layer that keeps a tagger's accuracy.

An encoder's activations are huge in a few channels and at a few tokens. So part of each channel's
range moves into the weights (SmoothQuant; Xiao et al., 2023), and each token has its own scale.
"""

import torch
from torch import Tensor
from torch.nn.functional import gelu, linear

# Each layer measures its channels on these, so that results don't depend on the user's first batch.
CALIBRATION = (
    "Last summer me and my friends was going to the mountains , and we has seen alot of animal .",
    "He said : \" I do n't know nothing about it \" ( which was n't true ) .",
    "In conclusion , transport should be cheaper than 20 years ago because it reduces noise .",
    "Dear Sir , i am writting for apply to the job in London ?",
    "Although the results were surprising , few have questioned the committee 's methods .",
    "Thank you !",
)
_TINY = 1e-4


class Int8Linear:
    """Its first call calibrates it, and is computed in floating point."""

    def __init__(self, weight: Tensor, bias: Tensor, *, with_gelu: bool) -> None:
        self._weight, self._bias, self._with_gelu = weight, bias, with_gelu
        self._smoothing: Tensor | None = None

    def _calibrate(self, x: Tensor) -> None:
        weight = self._weight.float()
        ranges = x.float().abs().amax(0).clamp(min=0.1)
        self._smoothing = (weight.abs().amax(0).clamp(min=_TINY) / ranges).sqrt().to(x.dtype)
        weight = weight / self._smoothing.float()
        self._scales = weight.abs().amax(1).clamp(min=_TINY) / 127
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        quantized = (weight / self._scales[:, None]).round().to(torch.int8)
        self._weight = torch.ops.onednn.qlinear_prepack(quantized, [512, weight.shape[1]])

    def __call__(self, x: Tensor) -> Tensor:
        if self._smoothing is None:
            y = linear(x, self._weight, self._bias)
            self._calibrate(x)
        else:
            x = x * self._smoothing
            # 126, because the rounding of bfloat16 must not carry a value past 127.
            steps = x.abs().amax(1, keepdim=True).clamp_(min=_TINY).div_(126)
            # oneDNN's fast kernels want unsigned inputs: flipping the top bit adds 128.
            unsigned = x.div_(steps).round_().to(torch.int8).view(torch.uint8).bitwise_xor_(128)
            y = torch.ops.onednn.qlinear_pointwise.default(
                unsigned,
                1.0,
                128,
                self._weight,
                self._scales,
                self._zeros,
                None,
                1.0,
                0,
                x.dtype,
                "none",
                [],
                "",
            )
            torch.addcmul(self._bias, y, steps, out=y)
        return gelu(y) if self._with_gelu else y
