"""Each filler as a short branch of pieces that reads the trunk and no other filler."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from clozeplaus.models.transformer.tokenizer import Window

ItemFillers = Sequence[Sequence[int]]


@dataclass(frozen=True)
class Branches:
    """The branches of a batch, packed end to end so that no layer works on padding."""

    ids: Tensor  # (pieces,)
    positions: Tensor  # (pieces,): as in the filled text, from 0
    slots: Tensor  # (pieces,): where each stands in a flattened (items, longest) grid
    visible: Tensor  # (items, 1, longest, trunk length + longest)
    filler_mean: Tensor  # (fillers, pieces): averages a filler's own pieces
    branch_mean: Tensor  # (fillers, pieces): averages its whole branch


EVIDENCE = 5


def build_branches(
    windows: Sequence[Window],
    attention_mask: Tensor,
    fillers: Sequence[ItemFillers],
    before: int,
    after: int,
) -> Branches:
    """Lay out each filler between copies of the `before` and `after` pieces next to the blank."""
    ids: list[int] = []
    positions: list[int] = []
    owners: list[int] = []
    inside: list[bool] = []
    sizes: list[int] = []
    in_view = attention_mask.cpu().clone()
    count = 0
    for row, (window, item_fillers) in enumerate(zip(windows, fillers, strict=True)):
        blank, start = len(window.left), len(ids)
        # The opening token stays in the trunk alone: most heads rest their attention on it.
        left, right = window.left[1:][-before:], window.right[:after]
        in_view[row, blank - len(left) : blank] = False
        in_view[row, blank + 1 : blank + 1 + len(right)] = False
        for filler in item_fillers:
            branch = [*left, *filler, *right]
            ids += branch
            positions += range(blank - len(left), blank - len(left) + len(branch))
            owners += [count] * len(branch)
            inside += [False] * len(left) + [True] * len(filler) + [False] * len(right)
            count += 1
        sizes.append(len(ids) - start)

    longest = max(sizes)
    slots = torch.cat([row * longest + torch.arange(size) for row, size in enumerate(sizes)])
    owner = torch.tensor(owners)
    grid = torch.full((len(sizes) * longest,), -1).index_copy(0, slots, owner).view(-1, longest)
    visible = torch.cat(
        [in_view[:, None].expand(-1, longest, -1), grid[:, :, None] == grid[:, None]], dim=2
    )
    device = attention_mask.device
    in_branch = (torch.arange(count, device=device)[:, None] == owner.to(device)).float()
    in_filler = in_branch * torch.tensor(inside, device=device)
    return Branches(
        ids=torch.tensor(ids, device=device),
        positions=torch.tensor(positions, device=device),
        slots=slots.to(device),
        visible=visible[:, None].to(device),
        filler_mean=in_filler / in_filler.sum(1, keepdim=True),
        branch_mean=in_branch / in_branch.sum(1, keepdim=True),
    )


def evidence(logits: Tensor, fillers: Sequence[ItemFillers]) -> Tensor:
    """Log-probabilities of the first and last piece and of the best word, and the length.

    The constants bring each to about the range -1 to 2. Trained adapters depend on them.
    """
    log_p = logits.log_softmax(-1)
    rows = [(row, one[0], one[-1], len(one)) for row, own in enumerate(fillers) for one in own]
    item, first, last, length = torch.tensor(rows, device=log_p.device).unbind(1)
    columns = [
        log_p[item, first] / 5 + 1,
        log_p[item, last] / 5 + 1,
        log_p.amax(1)[item] / 2,
        length.clamp(max=6) / 3,
        (length == 1).float(),
    ]
    return torch.stack(columns, dim=1)
