"""The type of a tensor, which depends on the Keras backend."""

from typing import Any, TypeAlias

Tensor: TypeAlias = Any
