"""Where a model and its tensors stand in a folder."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gradspec import Array


@dataclass(frozen=True)
class Layout:
    """The layout of ONNX's own tests, with the file types of one model format.

    model.onnx
    test_data_set_0/input_0.pb
    test_data_set_0/output_0.pb
    """

    model_file: str
    tensor_suffix: str
    encode_model: Callable[[Any], bytes]
    encode_tensor: Callable[[Array], bytes]
    decode_tensor: Callable[[bytes], Array]

    def tensor_files(self, folder: Path, data_set: int, role: str, count: int) -> list[Path]:
        """`role` is "input" or "output"."""
        parent = folder / f"test_data_set_{data_set}"
        parent.mkdir(exist_ok=True)
        return [parent / f"{role}_{k}{self.tensor_suffix}" for k in range(count)]

    def write_model(self, folder: Path, model: Any) -> None:
        (folder / self.model_file).write_bytes(self.encode_model(model))

    def write_tensors(
        self, folder: Path, data_set: int, role: str, tensors: Sequence[Array]
    ) -> None:
        files = self.tensor_files(folder, data_set, role, len(tensors))
        for file, tensor in zip(files, tensors, strict=True):
            file.write_bytes(self.encode_tensor(tensor))
