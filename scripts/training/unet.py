"""A small U-Net in PyTorch, and its export to the layers that the plugin runs."""

import torch
from torch import nn

from trail_finder_plugin.core.models.network import Layer

Plan = tuple[tuple[int, int, int, int | None], ...]
"""For each layer: channels out, kernel, stride, and the layer that it joins."""


class UNet(nn.Module):
    def __init__(self, plan: Plan, head_bias: list[float]) -> None:
        super().__init__()
        self.plan = plan
        self.convolutions, self.norms = nn.ModuleList(), nn.ModuleList()
        channels = 3
        for outputs, kernel, stride, _ in plan:
            self.convolutions.append(nn.Conv2d(channels, outputs, kernel, stride, (kernel - 1) // 2, bias=False))
            self.norms.append(nn.BatchNorm2d(outputs))
            channels = outputs
        self.head = nn.Conv2d(channels, len(head_bias), 1)
        self.head.bias = nn.Parameter(torch.tensor(head_bias))

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        outputs: list[torch.Tensor] = []
        for convolution, norm, (*_, joins) in zip(self.convolutions, self.norms, self.plan, strict=True):
            image = norm(convolution(image)).relu_()
            if joins is not None:
                image = nn.functional.interpolate(image, scale_factor=2) + outputs[joins]
            outputs.append(image)
        return self.head(image)

    def export(self) -> tuple[Layer, ...]:
        """Fold each batch norm into its convolution."""

        def layer(convolution: nn.Conv2d, relu: bool, joins: int | None) -> Layer:
            weights, bias = (tensor.detach() for tensor in convolution.parameters())
            return Layer(weights.permute(2, 3, 1, 0).numpy().copy(), bias.numpy(), convolution.stride[0], relu, joins)

        self.eval()
        fused = map(nn.utils.fuse_conv_bn_eval, self.convolutions, self.norms)
        body = [layer(convolution, True, joins) for convolution, (*_, joins) in zip(fused, self.plan, strict=True)]
        return (*body, layer(self.head, False, None))
