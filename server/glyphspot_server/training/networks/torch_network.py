"""A network's layers in PyTorch, and their conversion to and from quantized weights."""

from collections.abc import Sequence
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from glyphspot.kernels.layers import INPUT_NAME, Layer, resolve_layer_inputs, serialize_layers
from glyphspot.kernels.network import ACTIVATION_SCALE
from glyphspot.model_io import StateDict

from ..quantization import dequantize_layer, quantize_layer
from .precision import create_autocast, get_compute_dtype

_PIXEL_MEAN, _PIXEL_SCALE = 128, 64.0


class _ConvBlock(nn.Module):
    """A convolution with batch norm. Weights are a matrix, as Muon requires, in im2col order."""

    def __init__(self, layer: Layer, input_channels: int, *, is_last: bool) -> None:
        super().__init__()
        self.shape = (layer.channels, *layer.kernel, input_channels)
        weights = nn.init.orthogonal_(torch.empty(self.shape).flatten(1), 0.05 if is_last else 0.7)
        self.weights = nn.Parameter(weights)
        self.bias = nn.Parameter(torch.zeros(layer.channels)) if is_last else None
        self.norm = None if is_last else nn.BatchNorm2d(layer.channels, momentum=0.02)

    def load_weights(self, weights: Tensor, bias: Tensor) -> None:
        """Normalize each filter to an L2 norm of 1, which the learning rate assumes."""
        if self.norm is None:
            assert self.bias is not None
            self.weights.copy_(weights.flatten(1))
            self.bias.copy_(bias)
            return
        filter_norms = weights.flatten(1).norm(dim=1) + 1e-12
        self.weights.copy_(weights.flatten(1) / filter_norms[:, None])
        self.norm.weight.copy_(filter_norms)
        self.norm.bias.copy_(bias)

    def fold_batch_norm(self) -> tuple[Tensor, Tensor]:
        """Return the per-channel gain and bias equivalent to batch norm in inference mode."""
        if self.norm is None:
            assert self.bias is not None
            return torch.ones_like(self.bias), self.bias
        assert self.norm.running_var is not None
        assert self.norm.running_mean is not None
        gain = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
        return gain, self.norm.bias - gain * self.norm.running_mean


class TorchNetwork(nn.Module):
    def __init__(self, layers: Sequence[Layer]) -> None:
        super().__init__()
        self.stages = [
            (layer, source, _ConvBlock(layer, input_channels, is_last=layer is layers[-1]))
            for layer, source, input_channels in resolve_layer_inputs(layers)
        ]
        self.blocks = nn.ModuleList(block for _, _, block in self.stages)

    def forward(self, images: Tensor) -> Tensor:
        """Map uint8 (batch, rows, columns, 4) to (batch, output rows, output columns, channels)."""
        with create_autocast(images.device.type):
            return self._run_layers(images)

    def _run_layers(self, images: Tensor) -> Tensor:
        row_padding, column_padding = self.stages[0][0].padding
        if row_padding or column_padding:  # pad with black, as the C kernel does
            images = functional.pad(
                images, (0, 0, column_padding, column_padding, row_padding, row_padding)
            )
        centered_pixels = (
            (images ^ _PIXEL_MEAN).view(torch.int8).to(get_compute_dtype(images.device.type))
        )
        feature_maps = {INPUT_NAME: centered_pixels.permute(0, 3, 1, 2)}
        for layer, source, block in self.stages:
            weights = block.weights.view(block.shape).permute(0, 3, 1, 2)
            padding = layer.padding
            if source == INPUT_NAME:
                weights, padding = weights / _PIXEL_SCALE, (0, 0)
            output = functional.conv2d(
                feature_maps[source],
                weights,
                block.bias,
                layer.stride,
                padding,
                (1, layer.dilation),
            )
            if block.norm:
                output = block.norm(output)
            if layer.residual:
                residual = feature_maps[layer.residual]
                if layer.upsample_residual:
                    residual = functional.interpolate(residual, scale_factor=2.0)
                output += residual[:, :, : output.shape[2], : output.shape[3]]
            feature_maps[layer.name] = output.relu_() if layer.relu else output
        return output.permute(0, 2, 3, 1)

    @torch.no_grad()
    def load_pretrained(self, state_dict: StateDict, prefix: str, images: Tensor) -> None:
        """Load the result of `quantize`. A residual layer that it lacks starts with a zero gain.

        The batch norm statistics, which were folded into the weights, are re-estimated on `images`.
        """
        for layer, source, block in self.stages:
            if f"{prefix}.{layer.name}.weights" in state_dict:
                arrays = dequantize_layer(
                    state_dict, f"{prefix}.{layer.name}", *_get_input_normalization(source)
                )
                block.load_weights(*map(torch.from_numpy, arrays))
            elif layer.residual and block.norm:
                block.norm.weight.zero_()
        norms = [block.norm for _, _, block in self.stages if block.norm]
        hooks = [norm.register_forward_pre_hook(_init_batch_norm_stats) for norm in norms]
        self.eval()(images)
        self.train()
        for hook in hooks:
            hook.remove()

    @torch.no_grad()
    def quantize(self, prefix: str) -> dict[str, NDArray[Any]]:
        arrays = {**serialize_layers([layer for layer, _, _ in self.stages], prefix)}
        for layer, source, block in self.stages:
            gain, bias = block.fold_batch_norm()
            weights = (block.weights * gain[:, None]).view(block.shape).numpy(force=True)
            normalization = _get_input_normalization(source)
            arrays |= quantize_layer(
                f"{prefix}.{layer.name}", weights, bias.numpy(force=True), *normalization
            )
        return arrays


def _get_input_normalization(source: str) -> tuple[float, float]:
    """Return the mean and the scale of the integer inputs that come from layer `source`."""
    return (_PIXEL_MEAN, _PIXEL_SCALE) if source == INPUT_NAME else (0, ACTIVATION_SCALE)


def _init_batch_norm_stats(norm: Any, inputs: tuple[Tensor]) -> None:
    """Set a new batch norm's running statistics from `inputs`, preserving its function."""
    variance, mean = torch.var_mean(inputs[0].float(), (0, 2, 3))
    norm.bias += norm.weight * mean
    norm.weight *= (variance + norm.eps).sqrt()
    norm.running_mean, norm.running_var = mean, variance
