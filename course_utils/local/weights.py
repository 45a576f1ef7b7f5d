"""Read the header of a GGUF file, to tell whether it is a whole chat model and what it needs.

The `gguf` package's own reader takes seconds over a model's vocabulary.
"""

import math
import mmap
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gguf import GGML_QUANT_SIZES, GGUF_DEFAULT_ALIGNMENT, GGUFValueType

from course_utils.errors import CourseError
from course_utils.pasting import shell_line

NUMBERS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
WORKING_BYTES = 300_000_000  # the server itself and its buffers


@dataclass(frozen=True)
class Weights:
    size: int
    bytes_per_token: int

    def memory_needed(self, context: int) -> int:
        return self.size + self.bytes_per_token * context + WORKING_BYTES


def inspect_weights(path: Path) -> Weights:
    fields, size = _read(path)
    if fields.get("split.count", 1) > 1:
        raise CourseError(f"{path} is one part of a split model: use one that is a single file.")
    if fields.get("general.architecture") == "clip":
        raise CourseError(f"{path} only reads images for a model: name the model's own GGUF file.")
    if "tokenizer.chat_template" not in fields:
        raise CourseError(f"{path} has no chat template, so it cannot chat: use an instruct model.")
    return Weights(size, _bytes_per_token(fields))


def _read(path: Path) -> tuple[dict[str, Any], int]:
    try:
        if path.is_dir():
            inside = min(path.glob("*.gguf"), default="a .gguf file")
            raise CourseError(f"{path} is a folder: name {inside} instead.")
        with path.open("rb") as file:
            _require_gguf(path, file.read(64))
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                try:
                    fields, end = _Header(data).read()
                except (struct.error, KeyError, ArithmeticError, TypeError, RecursionError):
                    fields, end = {}, len(data) + 1
                if end > len(data):
                    raise CourseError(
                        f"{path} is cut short or damaged: delete it and get it again."
                    )
                return fields, len(data)
    except FileNotFoundError:
        raise CourseError(f"There is no file {path}: correct the path after local:.") from None
    except OSError as error:
        raise CourseError(f"{path} cannot be read ({error.strerror}): fix that.") from None


def _require_gguf(path: Path, start: bytes) -> None:
    if start.startswith(b"version https://git-lfs"):
        pull = shell_line("git", "-C", path.parent, "lfs", "pull")
        raise CourseError(f"{path} is a Git LFS pointer, not the model: run `{pull}`.")
    if not start.startswith(b"GGUF"):
        raise CourseError(f"{path} is not a model in GGUF format: use a model's .gguf file.")


def _bytes_per_token(fields: dict[str, Any]) -> int:
    """Each layer keeps a key and a value for each of its heads, in 16-bit numbers."""

    def numbers(name: str) -> list[int]:  # a hybrid model gives one for each layer
        value = fields.get(f"{fields.get('general.architecture')}.{name}") or []
        return value if isinstance(value, list) else [value]

    layers = max(numbers("block_count"), default=0)
    heads = numbers("attention.head_count") or [1]
    kept = numbers("attention.head_count_kv") or heads
    usual_width = max(numbers("embedding_length"), default=0) // max(*heads, 1)
    width = max(numbers("attention.key_length"), default=usual_width)
    return layers * sum(kept) // len(kept) * width * 2 * 2


class _Header:
    def __init__(self, data: mmap.mmap) -> None:
        self.data, self.at = data, len(b"GGUF")

    def read(self) -> tuple[dict[str, Any], int]:
        """The fields, and the least size that the file can have."""
        _version, tensors, count = self.take("IQQ")
        fields = {self.text(): self.value(*self.take("I")) for _ in range(count)}
        end = max((self.tensor_end() for _ in range(tensors)), default=0)
        padding = -self.at % fields.get("general.alignment", GGUF_DEFAULT_ALIGNMENT)
        return fields, self.at + padding + end

    def tensor_end(self) -> int:
        self.text()
        shape = self.take(f"{self.take('I')[0]}Q")
        kind, offset = self.take("IQ")
        per_block, block_bytes = GGML_QUANT_SIZES.get(kind, (1, 0))  # llama.cpp may know newer ones
        return offset + math.prod(shape) // per_block * block_bytes

    def value(self, kind: int) -> Any:
        if kind == GGUFValueType.STRING:
            return self.text()
        if kind != GGUFValueType.ARRAY:
            return self.take(NUMBERS[kind])[0]
        kind, count = self.take("IQ")
        return [self.value(kind) for _ in range(count)]

    def text(self) -> str:
        (length,) = self.take("Q")
        self.at += length
        return self.data[self.at - length : self.at].decode(errors="replace")

    def take(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(f"<{layout}", self.data, self.at)
        self.at += struct.calcsize(f"<{layout}")
        return values
