"""Linear layers, in the fastest form that a device has."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import gelu, linear

from gec_ensemble.members.placement import Placement, has_native_bfloat16
from gec_ensemble.members.tagger.int8 import Int8Linear

Linear = Callable[[Tensor], Tensor]
_TYPICAL_ROWS = 512


def _has_onednn(placement: Placement) -> bool:
    native = placement.dtype == torch.float32 or (
        placement.dtype == torch.bfloat16 and has_native_bfloat16(placement.device)
    )
    x86 = placement.device.type == "cpu" and torch.cpu.get_capabilities().get("avx2", False)
    return bool(native and x86 and torch.backends.mkldnn.is_available())


def make_linear(
    weight: Tensor, bias: Tensor, placement: Placement, *, with_gelu: bool = False
) -> Linear:
    weight = weight.to(placement.device, placement.dtype)
    bias = bias.to(placement.device, placement.dtype, copy=True)
    if placement.int8:
        return Int8Linear(weight, bias, with_gelu=with_gelu)
    if not _has_onednn(placement):
        return lambda x: gelu(linear(x, weight, bias)) if with_gelu else linear(x, weight, bias)
    # The operators that torch.compile emits, without its minute of compiling: the weights are
    # laid out once, and the activation is fused.
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_ROWS)
    fused: tuple[object, ...] = ("gelu", [], "none") if with_gelu else ("none", [], "")
    run = torch.ops.mkldnn._linear_pointwise.default
    return lambda x: run(x, packed, bias, *fused)
