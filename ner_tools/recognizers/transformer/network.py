"""Load, adapt and save a transformers token classifier."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import safe_open
from safetensors.torch import save_file
from tokenizers import Tokenizer
from torch import Tensor, nn

from ...core.errors import ModelError
from ...core.progress import SILENT, Reporter
from ...packages.definition import Tokenization
from ...packages.layout import TOKENIZER_CONFIG_FILE, TOKENIZER_FILE, WEIGHTS_FILE
from ..networks import Network, head_for
from ..windows import Window
from .hub import download_weights, fetch, fetch_tokenizer

#: The options that load a model in the form that can be traced into a graph.
TRACEABLE: dict[str, Any] = {"dtype": torch.float32, "attn_implementation": "eager"}

_HEAD_RATE_MULTIPLE = 20.0
_INNER_HEAD = "inner_head."
_MASKED_SHARE = 0.1
_DEFAULT_LENGTH = 512


class TransformerNetwork(Network):
    """A pretrained encoder with a linear head, and its tokenizer.

    Attributes:
        inner_head: Corrects the head's logits for words that start inside a token, as the comma
            does in ".," and most characters do in Chinese. A model trained elsewhere has none.
    """

    def __init__(self, model: Any, tokenizer: Any) -> None:
        super().__init__()
        self.model = model
        self.inner_head: nn.Linear | None = None
        self._tokenizer = tokenizer
        self.padding_id = tokenizer.pad_token_id or 0
        self._mask_id, self._special_ids = tokenizer.mask_token_id, tokenizer.all_special_ids
        # Larger encoders need gentler steps: this gives 1.5e-4 for 6 layers of 768, 7.5e-5 for 12.
        self.default_rate = min(
            0.69 / (model.config.num_hidden_layers * model.config.hidden_size), 3e-3
        )
        for name, module in model.named_modules():
            # Dropping attention weights costs a CPU much time, and gains nothing on small data.
            if isinstance(module, nn.Dropout) and name.endswith("attention.self.dropout"):
                module.p = 0.0

    @property
    def tags(self) -> list[str]:
        """The tag of each output."""
        names = self.model.config.id2label
        return [names[index] for index in range(len(names))]

    @property
    def tokenizer(self) -> Tokenizer:
        """The tokenizer in the form that is saved with the model."""
        return Tokenizer.from_str(self._tokenizer.backend_tokenizer.to_str())

    @property
    def tokenization(self) -> Tokenization:
        """How words map to its outputs."""
        return Tokenization.TEXT_WITH_INNER_HEAD if self.inner_head else Tokenization.TEXT

    @property
    def heads(self) -> list[nn.Linear]:
        """The layers that give the logits."""
        return [self.model.classifier, *filter(None, [self.inner_head])]

    @property
    def longest_sequence(self) -> int:
        """The most tokens that the backbone can read at once."""
        positions = getattr(self.model.config, "max_position_embeddings", -1)
        embeddings = getattr(self.model.base_model, "embeddings", None)
        # The RoBERTa family numbers its positions from after the padding id.
        reserved = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
        if reserved is not None:
            positions -= reserved + 1
        return int(positions) if positions > 0 else _DEFAULT_LENGTH

    @property
    def default_length(self) -> int:
        """The window to use when none is asked for. Longer ones are slower and no better."""
        return min(self.longest_sequence, _DEFAULT_LENGTH)

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        """Score each token. Training hides some words, so that the model learns from context."""
        if self.training and self._mask_id is not None:
            special = torch.isin(ids, torch.tensor(self._special_ids, device=ids.device))
            hidden = (torch.rand(ids.shape, device=ids.device) < _MASKED_SHARE) & ~special
            ids = ids.masked_fill(hidden, self._mask_id)
        states: list[Tensor] = []
        with self.model.classifier.register_forward_pre_hook(lambda _, given: states.extend(given)):
            logits: Tensor = self.model(input_ids=ids, attention_mask=mask).logits
        if not self.inner_head:
            return logits
        return torch.stack([logits, logits + self.inner_head(states[0])], dim=2).flatten(1, 2)

    def freeze_lower_layers(self, share: float = 1 / 3) -> None:
        """Fix the embeddings and this share of the layers, which then need no backward pass."""
        encoder = self.model.base_model
        stacks = (module for module in encoder.modules() if isinstance(module, nn.ModuleList))
        layers = max(stacks, key=len)
        first_trained = next(layers[int(len(layers) * share)].parameters())
        for weight in takewhile(lambda each: each is not first_trained, encoder.parameters()):
            weight.requires_grad_(False)
        self.model.get_input_embeddings().requires_grad_(False)

    def rate_groups(self) -> list[tuple[list[nn.Parameter], float]]:
        """Train the new head much faster than the encoder."""
        head = [weight for layer in self.heads for weight in layer.parameters()]
        rest = [
            weight
            for weight in self.parameters()
            if weight.requires_grad and not any(weight is each for each in head)
        ]
        return [(rest, 1.0), (head, _HEAD_RATE_MULTIPLE)]

    def set_tags(self, tags: Sequence[str], frequencies: Tensor, *, keep_known: bool) -> None:
        """Give the model a head for these tags, which starts by guessing their frequencies."""
        known = self.tags if keep_known else []
        self.model.classifier = head_for(tags, frequencies, self.model.classifier, known)
        old_inner = self.inner_head if keep_known else None
        self.inner_head = nn.Linear(self.model.classifier.in_features, len(tags))
        with torch.no_grad():
            for name, weight in self.inner_head.named_parameters():
                weight.zero_()
                # Further training only adds tags, after the old ones.
                if old_inner:
                    weight[: len(known)] = old_inner.get_parameter(name)
        self.model.num_labels = len(tags)
        self.model.config.id2label = dict(enumerate(tags))
        self.model.config.label2id = {tag: row for row, tag in enumerate(tags)}

    def save(self, folder: Path, *, head: bool = True) -> None:
        """Write the configuration, tokenizer and weights, as data only."""
        saved = self.model if head else self.model.base_model
        self.model.config.architectures = [type(saved).__name__]
        self.model.config.save_pretrained(folder)
        self.tokenizer.save(str(folder / TOKENIZER_FILE))
        # Named as the plain class, it is read back as saved, not rebuilt from the architecture.
        roles = {k: v for k, v in self._tokenizer.special_tokens_map.items() if isinstance(v, str)}
        config = {"tokenizer_class": "PreTrainedTokenizerFast", **roles}
        (folder / TOKENIZER_CONFIG_FILE).write_text(json.dumps(config), encoding="ascii")
        weights = {name: each.contiguous() for name, each in saved.state_dict().items()}
        if head and self.inner_head:
            weights |= self.inner_head.state_dict(prefix=_INNER_HEAD)
        save_file(weights, folder / WEIGHTS_FILE, metadata={"format": "pt"})


class FrozenBackbone(Network):
    """Trains only a network's head. Each window passes through the encoder once."""

    default_rate = 1e-2
    default_steps = 1000
    epoch_limits = (4, 60)

    def __init__(self, network: TransformerNetwork) -> None:
        super().__init__()
        self.network = network
        self._features: dict[Window, Tensor] = {}

    def rate_groups(self) -> list[tuple[list[nn.Parameter], float]]:
        """Return the heads alone."""
        return [([weight for layer in self.network.heads for weight in layer.parameters()], 1.0)]

    def word_logits(self, windows: Sequence[Window]) -> Tensor:
        """Score the words of a batch from their cached encodings."""
        head, inner_head = self.network.heads
        if new := [window for window in windows if window not in self._features]:
            self.network.model.classifier, self.network.inner_head = nn.Identity(), None
            try:
                with torch.no_grad():
                    by_token = [replace(each, word_rows=each.word_rows // 2) for each in new]
                    features = self.network.eval().word_logits(by_token).half().cpu()
            finally:
                # The optimiser tries again with fewer texts when a GPU runs out of memory.
                self.network.model.classifier, self.network.inner_head = head, inner_head
            parts = features.split([len(window.word_rows) for window in new])
            self._features.update(zip(new, parts, strict=True))
        states = torch.cat([self._features[each] for each in windows]).to(head.weight)
        is_inner = torch.cat([torch.from_numpy(each.word_rows % 2) for each in windows]).to(states)
        logits: Tensor = head(states) + inner_head(states) * is_inner[:, None]
        return logits.float()


def load_network(
    source: str | Path, reporter: Reporter = SILENT, *, trained: bool
) -> TransformerNetwork:
    """Load from a folder or a hub id.

    Args:
        trained: Whether the model must already have a tagging head.
    """
    download_weights(source, reporter)
    model, loading = fetch(
        source,
        transformers.AutoModelForTokenClassification.from_pretrained,
        output_loading_info=True,
        **TRACEABLE,
    )
    missing = loading["missing_keys"]
    encoder = f"{model.base_model_prefix}."
    if lacking := sorted(name for name in missing if name.startswith(encoder)):
        raise ModelError(f"{source} lacks weights such as {lacking[0]}. Get a complete copy.")
    if not isinstance(getattr(model, "classifier", None), nn.Linear):
        raise ModelError(f"{source} is not a text encoder. Choose one such as distilroberta-base.")
    if trained and (missing or "TokenClassification" not in str(model.config.architectures)):
        raise ModelError(
            f"{source} was not trained to find entities. Use it as the backbone of Train Entity "
            "Recognition Model, or choose a token-classification model."
        )
    network = TransformerNetwork(model, fetch_tokenizer(source))
    if f"{_INNER_HEAD}weight" in loading["unexpected_keys"] and Path(source).is_dir():
        network.inner_head = nn.Linear(model.classifier.in_features, model.classifier.out_features)
        with safe_open(Path(source, WEIGHTS_FILE), "pt") as stored:
            weights = {name: stored.get_tensor(_INNER_HEAD + name) for name in ("weight", "bias")}
        network.inner_head.load_state_dict(weights)
    return network
