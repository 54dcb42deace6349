"""An attention cache that grows in place. The usual one copies all of itself at every token."""

from typing import Any

from torch import Tensor
from transformers.cache_utils import Cache, DynamicLayer

_SPARE_TOKENS = 512


class _RoomyLayer(DynamicLayer):
    _rooms: tuple[Tensor, ...] = ()

    def update(
        self, key_states: Tensor, value_states: Tensor, *_: Any, **__: Any
    ) -> tuple[Tensor, Tensor]:
        if not self.is_initialized:
            self.lazy_initialization(key_states, value_states)
        start = self.get_seq_length()
        stop = start + key_states.shape[2]
        states = (key_states, value_states)
        if not self._rooms or stop > self._rooms[0].shape[2]:
            old = self._rooms
            self._rooms = tuple(
                new.new_empty(*new.shape[:2], stop + _SPARE_TOKENS, new.shape[3]) for new in states
            )
            for room, earlier in zip(self._rooms, old, strict=False):
                room[:, :, :start] = earlier[:, :, :start]
        for room, new in zip(self._rooms, states, strict=True):
            room[:, :, start:stop] = new
        keys, values = (room[:, :, :stop] for room in self._rooms)
        self.keys, self.values = keys, values
        return keys, values


def new_cache() -> Cache:
    """Return an empty cache that keeps every token, so that it can be cut back to any prefix."""
    return Cache(layer_class_to_replicate=_RoomyLayer)
