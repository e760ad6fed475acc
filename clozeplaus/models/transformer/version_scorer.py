"""The linear layers that tell a newer version of a sentence from an older one (paper, 3.1.7)."""

from torch import Tensor, nn

SCORER_FILE = "version_scorer.safetensors"


class VersionScorer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(width, 128), nn.GELU(), nn.Linear(128, 1))

    def forward(self, states: Tensor, real: Tensor) -> Tensor:
        mean = (states * real[..., None]).sum(1) / real.sum(1, keepdim=True)
        scores: Tensor = self.layers(mean)
        return scores[:, 0]
