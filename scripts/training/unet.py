"""The trail network in PyTorch, and its export to the layers that the plugin runs."""

import torch
from torch import nn

from trail_finder_plugin.core.models.network import Layer

# Channels out, kernel, stride, and the layer that it joins. The outputs, at 2 m, are the log odds of
# a trail's centreline and its direction as the cosine and sine of twice the angle.
_PLAN = (
    (32, 6, 2, None),
    (48, 3, 2, None),
    (48, 3, 1, None),
    (64, 3, 2, None),
    (64, 3, 1, None),
    (96, 3, 2, None),
    (96, 3, 1, None),
    (64, 1, 1, 4),
    (64, 3, 1, None),
    (48, 1, 1, 2),
    (32, 3, 1, None),
    (32, 1, 1, 0),
    (16, 3, 1, None),
)


class UNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.convolutions, self.norms = nn.ModuleList(), nn.ModuleList()
        channels = 3
        for outputs, kernel, stride, _ in _PLAN:
            self.convolutions.append(nn.Conv2d(channels, outputs, kernel, stride, (kernel - 1) // 2, bias=False))
            self.norms.append(nn.BatchNorm2d(outputs))
            channels = outputs
        self.head = nn.Conv2d(channels, 3, 1)
        self.head.bias = nn.Parameter(torch.tensor([-3.0, 0, 0]))

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        outputs: list[torch.Tensor] = []
        for convolution, norm, (*_, joins) in zip(self.convolutions, self.norms, _PLAN, strict=True):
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
        body = [layer(convolution, True, joins) for convolution, (*_, joins) in zip(fused, _PLAN, strict=True)]
        return (*body, layer(self.head, False, None))
