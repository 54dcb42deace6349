"""Embed, encode, attend, predict."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..networks import Network
from . import features

#: The sub-word table is stored in int8, with this many steps to a standard deviation.
SUBWORD_STEPS = 16

_TABLE_WIDTH = 48
_CHARACTER_WIDTH = 16
_ATTENTION_WIDTH = 16
_DILATIONS = (1, 2, 4, 1)
_DROPOUT = 0.15
_PRETRAINED_DROPOUT = 0.35
_WEIGHT_DECAY = 0.1
_UNKNOWN_SHARE = 0.15
# Otherwise the network learns the training words by their hashes, and ignores their vectors.
_UNKNOWN_SHARE_IF_PRETRAINED = 0.5
# Most of those words lose their spelling too, and a few lose everything but their shape, so that
# the network learns from context.
_UNSPELT_SHARE, _HIDDEN_SHARE = 0.4, 0.12
_CAPITALS_SHARE, _LOWER_CASE_SHARE = 0.1, 0.05
_EMBEDDING_RATE_MULTIPLE = 5.0


@dataclass(frozen=True, kw_only=True)
class Shape:
    """A network's sizes and parts.

    Attributes:
        n_vectors: The number of words with a pretrained vector.
        n_subwords: The size of the encoder's vocabulary, if it holds an encoder's table instead.
        pretrained_width: The hidden layer that either passes through. Version 1 had none.
        marks_infixes: Whether the hyphen of "Winston-Salem" is another word than a dash.
    """

    backbone: str
    width: int
    depth: int
    characters: bool
    output: str
    n_vectors: int = 0
    vector_width: int = 0
    n_subwords: int = 0
    subword_width: int = 0
    pretrained_width: int = 0
    marks_infixes: bool = False


def _dropout(values: Tensor, share: float, is_training: bool) -> Tensor:
    """Draw a byte for each value. On a CPU, torch's own dropout is several times slower."""
    if not is_training:
        return values
    size, n_dropped = values.numel(), round(256 * share)
    draws = torch.empty(size // 8 + 1, dtype=torch.int64, device=values.device)
    is_kept = draws.random_(-(2**63), None).view(torch.uint8)[:size] >= n_dropped
    return values * is_kept.view(values.shape).to(values.dtype).mul_(256 / (256 - n_dropped))


class Embedding(nn.Module):
    """A word's vector, from its features alone. In prediction it runs once for a distinct word."""

    vectors: Tensor
    subwords: Tensor

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self._shape, self.pretrained_dropout = shape, _DROPOUT
        self.table = nn.Embedding(features.N_ROWS, _TABLE_WIDTH)
        nn.init.normal_(self.table.weight, std=0.1)
        width = 4 * _TABLE_WIDTH + shape.vector_width
        if shape.characters:
            self.letters = nn.Embedding(features.N_CHARACTER_ROWS, _CHARACTER_WIDTH, padding_idx=0)
            self.spelling = nn.Linear(3 * _CHARACTER_WIDTH, _TABLE_WIDTH)
            width += _TABLE_WIDTH
        # In both tables, the first row stands for nothing.
        if shape.n_vectors:
            self.register_buffer("vectors", torch.zeros(shape.n_vectors + 1, shape.vector_width))
        if shape.n_subwords:
            rows = torch.zeros(shape.n_subwords + 1, shape.subword_width, dtype=torch.int8)
            self.register_buffer("subwords", rows)
        if shape.pretrained_width:
            n_inputs = shape.vector_width or 3 * shape.subword_width + 2 * features.N_SUBWORDS
            self.pretrained = nn.Sequential(
                nn.Linear(n_inputs, shape.pretrained_width),
                nn.GELU(),
                nn.Linear(shape.pretrained_width, shape.width),
            )
        self.mix = nn.Linear(width, shape.width)
        self.norm = nn.LayerNorm(shape.width)

    def forward(self, ids: Tensor) -> Tensor:
        """Map features [texts, words, columns] to vectors [texts, words, width]."""
        shape, form, case = self._shape, ids[..., features.FORM], ids[..., features.SHAPE]
        is_pretrained = shape.pretrained_width > 0
        if self.training:
            # A word that was never seen falls on arbitrary rows, so training shows it some.
            share = _UNKNOWN_SHARE_IF_PRETRAINED if is_pretrained else _UNKNOWN_SHARE
            word_draw = torch.rand_like(form[..., :1], dtype=torch.float)
            form = torch.where(word_draw < share, torch.randint_like(form, features.N_ROWS), form)
            draw = torch.rand(len(ids), 1, 1, device=ids.device)
            case = torch.where(draw < _CAPITALS_SHARE, ids[..., features.SHAPE_IN_CAPITALS], case)
            lowered = draw > 1 - _LOWER_CASE_SHARE
            case = torch.where(lowered, ids[..., features.SHAPE_IN_LOWER_CASE], case)
        rows = torch.stack([form, ids[..., features.PREFIX], ids[..., features.SUFFIX], case], 2)
        parts = [self.table(rows).sum(dim=3).flatten(2)]
        if shape.characters:
            parts.append(self._for_each_form(self._from_characters, ids))
        if shape.n_vectors:
            parts.append(self.vectors[ids[..., features.VECTOR_ROW]])
        joined = _dropout(torch.cat(parts, dim=2), _DROPOUT, self.training)
        pretrained = self._for_each_form(self._from_pretrained, ids) if is_pretrained else None
        if pretrained is not None and self.training:
            is_shown = torch.rand_like(word_draw) > _HIDDEN_SHARE
            is_kept = (is_shown & (word_draw > _UNSPELT_SHARE)).repeat(1, 1, joined.shape[2])
            is_kept[..., 3 * _TABLE_WIDTH : 4 * _TABLE_WIDTH] = True  # The shape.
            joined, pretrained = joined * is_kept, pretrained * is_shown
        mixed = self.mix(joined)
        vectors: Tensor = self.norm(mixed if pretrained is None else mixed + pretrained)
        return vectors

    def _for_each_form(self, embed: Callable[[Tensor], Tensor], ids: Tensor) -> Tensor:
        """Embed features that ignore letter case. A batch repeats most of its words."""
        if not self.training:
            return embed(ids)
        first, second = ids[..., features.FORM].long().unbind(2)
        forms, owners = (first * features.N_ROWS + second).unique(return_inverse=True)
        places = torch.arange(owners.numel(), device=ids.device)
        firsts = forms.scatter_reduce(0, owners.flatten(), places, "amin", include_self=False)
        return nn.functional.embedding(owners, embed(ids.flatten(0, 1)[firsts][None])[0])

    def _from_characters(self, ids: Tensor) -> Tensor:
        letters = nn.functional.pad(self.letters(ids[..., features.CHARACTERS]), (0, 0, 1, 1))
        trigrams = torch.cat([letters[:, :, :-2], letters[:, :, 1:-1], letters[:, :, 2:]], 3)
        pooled: Tensor = self.spelling(trigrams).max(dim=2).values
        return 0.3 * pooled

    def _from_pretrained(self, ids: Tensor) -> Tensor:
        if self._shape.n_vectors:
            inputs = self.vectors[ids[..., features.VECTOR_ROW]]
        else:
            rows, n = ids[..., features.SUBWORDS], features.N_SUBWORDS
            pieces, is_there = nn.functional.embedding(rows, self.subwords).float(), rows.sign()
            # How many sub-words each spelling takes tells a name from a common word.
            parts = [pieces[:, :, 0], 3 * SUBWORD_STEPS * is_there.float()]
            for spelling in (slice(0, n), slice(n, 2 * n)):
                count = is_there[..., spelling].float().sum(dim=2, keepdim=True).clamp(min=1)
                parts.append(pieces[:, :, spelling].sum(dim=2) / count.sqrt())
            inputs = torch.cat(parts, dim=2) * (0.3 / SUBWORD_STEPS)
        outputs: Tensor = self.pretrained(_dropout(inputs, self.pretrained_dropout, self.training))
        return outputs


class Convolutions(nn.Module):
    """Residual trigram convolutions, then attention over the whole window."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        dilations = [_DILATIONS[layer % len(_DILATIONS)] for layer in range(shape.depth)]
        self.layers = nn.ModuleList(
            nn.Conv1d(shape.width, shape.width, 3, padding=gap, dilation=gap) for gap in dilations
        )
        self.attention = nn.Linear(shape.width, 3 * _ATTENTION_WIDTH)
        self.out_width = shape.width + _ATTENTION_WIDTH

    def forward(self, vectors: Tensor, mask: Tensor | None) -> Tensor:
        """Put each word in its context."""
        state = vectors.transpose(1, 2)
        for layer in self.layers:
            seen = _dropout(state, _DROPOUT, self.training)
            state = state + layer(seen if mask is None else seen * mask[:, None]).relu()
        state = state.transpose(1, 2)
        queries, keys, values = self.attention(state).split(_ATTENTION_WIDTH, dim=2)
        affinity = (queries * _ATTENTION_WIDTH**-0.5) @ keys.transpose(1, 2)
        if mask is not None:
            affinity = affinity.masked_fill(mask[:, None] == 0, -1e4)
        return torch.cat([state, affinity.softmax(dim=2) @ values], dim=2)


class BiLstm(nn.Module):
    """A bidirectional LSTM. Reversing each text by index is far quicker than packing them."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        widths = [shape.width, *[2 * shape.width] * (shape.depth - 1)]
        self.onward, self.back = (
            nn.ModuleList(nn.LSTM(width, shape.width, batch_first=True) for width in widths)
            for _ in range(2)
        )
        self.out_width = 2 * shape.width

    def forward(self, vectors: Tensor, mask: Tensor | None) -> Tensor:
        """Put each word in its context."""

        def reverse(state: Tensor) -> Tensor:
            if mask is None:
                return state.flip(1)
            places = torch.arange(mask.shape[1], device=mask.device)
            mirrored = (mask.sum(dim=1, keepdim=True) - 1 - places) % mask.shape[1]
            return state.gather(1, mirrored[:, :, None].expand_as(state))

        state = vectors
        for onward, back in zip(self.onward, self.back, strict=True):
            state = _dropout(state, _DROPOUT, self.training)
            state = torch.cat([onward(state)[0], reverse(back(reverse(state))[0])], dim=2)
        return state


class Context(nn.Module):
    """From the vectors of a text's words to a score for each tag."""

    def __init__(self, shape: Shape, n_tags: int) -> None:
        super().__init__()
        self.encoder = Convolutions(shape) if shape.backbone == "cnn" else BiLstm(shape)
        self.hidden = nn.Linear(self.encoder.out_width, shape.width)
        self.head = nn.Linear(shape.width, n_tags)

    def forward(self, vectors: Tensor, mask: Tensor | None = None) -> Tensor:
        """Map [texts, words, width] to [texts, words, tags]."""
        state = _dropout(self.encoder(vectors, mask), _DROPOUT, self.training)
        logits: Tensor = self.head(self.hidden(state).relu())
        return logits


class CompactNetwork(Network):
    """The `cnn` and `bilstm` backbones."""

    default_rate = 3e-3
    default_steps = 3000
    epoch_limits = (8, 30)
    tokens_per_batch = 700
    # It is still learning at its last steps, so earlier weights would only hold it back.
    averages_weights = False

    def __init__(self, shape: Shape, n_tags: int) -> None:
        super().__init__()
        self.shape = shape
        self.embedding, self.context = Embedding(shape), Context(shape, n_tags)
        self.has_crf_loss = shape.output == "crf"
        self.transitions = nn.Parameter(torch.zeros(n_tags, n_tags))
        if shape.pretrained_width:
            # With so much of its input hidden, it learns for longer before it overfits.
            self.default_rate, self.default_steps = 2e-3, 5400

    def regularise(self) -> None:
        """Make it harder to learn names by heart through their pretrained vectors."""
        self.embedding.pretrained_dropout, self.weight_decay = _PRETRAINED_DROPOUT, _WEIGHT_DECAY
        # The first pretrained layer is too large to orthogonalise at every step.
        parts = (
            self.embedding.pretrained[-1],
            self.embedding.mix,
            self.context.encoder,
            self.context.hidden,
        )
        self.muon_weights = [w for part in parts for w in part.parameters() if w.ndim > 1]

    def transition_scores(self) -> Tensor | None:
        """Return the CRF's scores."""
        return self.transitions if self.has_crf_loss else None

    def rate_groups(self) -> list[tuple[list[nn.Parameter], float]]:
        """Move the hashed rows faster: each is touched by few batches."""
        table = self.embedding.table.weight
        rest = [each for each in self.parameters() if each.requires_grad and each is not table]
        hashed = [([table], _EMBEDDING_RATE_MULTIPLE)] if table.requires_grad else []
        return [(rest, 1.0), *hashed]  # type: ignore[list-item]

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        """Score each word."""
        logits: Tensor = self.context(self.embedding(ids), mask)
        return logits
