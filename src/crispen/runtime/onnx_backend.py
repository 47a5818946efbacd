"""Run ONNX files with ONNX Runtime."""

import json
import os
import threading
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from crispen.errors import CrispenError, UsageError, check_format
from crispen.runtime.catalogue import int8_twin
from crispen.runtime.model import Model, Traits, from_batch, to_batch
from crispen.runtime.pooling import Pooled

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, at import
import onnxruntime

FORMAT = 1
PROVIDERS = {
    "cuda": "CUDAExecutionProvider",
    "coreml": "CoreMLExecutionProvider",
    "directml": "DmlExecutionProvider",
    "cpu": "CPUExecutionProvider",
}


def choose_device(device: str) -> str:
    """`auto` is the first of the devices that the installed ONNX Runtime has."""
    present = [name for name, provider in PROVIDERS.items() if provider in onnxruntime.get_available_providers()]
    if device != "auto" and device not in present:
        raise UsageError(f"the installed ONNX Runtime has no device {device!r}; it has {', '.join(present)}")
    return present[0] if device == "auto" else device


def usable_cores() -> int:
    return os.process_cpu_count() or 1


class Graph:
    """One ONNX file, loaded. `record` is what `crispen export` noted in it, and is empty for other files."""

    def __init__(self, path: Path, device: str = "cpu") -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # it plans a second block of memory for each new shape
        if usable_cores() < (os.cpu_count() or 1) or usable_cores() <= 4:  # the default ignores a limit on cores
            options.intra_op_num_threads = usable_cores()
        # Threads that spin between layers would take the cores from reading and writing.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self.path, self._one_at_a_time = path, threading.Lock()
        try:
            providers = list(dict.fromkeys([PROVIDERS[device], PROVIDERS["cpu"]]))
            self._session = onnxruntime.InferenceSession(path, options, providers)
        except Exception as error:  # ONNX Runtime's errors have no common base
            raise CrispenError(f"{path} is not an ONNX model that can be loaded: {_last_part(error)}") from error
        self.inputs = self._session.get_inputs()
        self.record: dict[str, Any] = json.loads(self._session.get_modelmeta().custom_metadata_map.get("crispen", "{}"))
        check_format(path, self.record.get("format", FORMAT), FORMAT)

    def __call__(self, *values: np.ndarray) -> np.ndarray:
        return self.outputs(*values)[0]

    def outputs(self, *values: np.ndarray) -> list[np.ndarray]:
        try:
            feeds = {port.name: value for port, value in zip(self.inputs, values, strict=True)}
            with self._one_at_a_time:  # a run already uses every core, and two would need twice the memory
                return self._session.run(None, feeds)
        except Exception as error:
            raise CrispenError(f"{self.path.name} could not run: {_last_part(error)}") from error


def _last_part(error: Exception) -> str:
    return " ".join(str(error).split(" : ")[-1].split())


class OnnxModel:
    """A picture-to-picture network. On a CPU, 8-bit pictures go through its int8 twin, if it has one."""

    def __init__(self, path: Path, device: str, int8: bool = True) -> None:
        self._path, self._device = path, device
        has_twin = int8 and device == "cpu" and int8_twin(path).is_file()
        graph = Graph(int8_twin(path)) if has_twin else self._float
        self._bytes = graph if graph.inputs[0].type == "tensor(uint8)" else None
        if graph.record and "traits" not in graph.record:
            raise UsageError(f"{path} is not a network that restores pictures")
        self.traits = Traits(**graph.record["traits"]) if graph.record else Traits(self._measure_scale())

    @cached_property
    def _float(self) -> Graph:
        return Graph(self._path, self._device)

    def _measure_scale(self) -> int:
        shape = self._float.inputs[0].shape
        if len(shape) != 4 or any(isinstance(length, int) for length in shape[2:]):
            raise CrispenError(f"{self._path} must take (batch, 3, height, width) of any size, but takes {shape}")
        result = self._run_float(np.zeros((32, 32, 3), np.float32))
        if result.shape[2:] != (3,) or result.shape[0] % 32 or result.shape[0] != result.shape[1]:
            raise CrispenError(f"{self._path} does not turn an RGB picture into one a whole number of times as large")
        return len(result) // 32

    def _run_float(self, pixels: np.ndarray) -> np.ndarray:
        half = self._float.inputs[0].type == "tensor(float16)"
        return from_batch(
            self._float(to_batch(pixels).astype(np.float16 if half else np.float32, copy=False)), pixels.dtype
        )

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        if self._bytes and pixels.dtype == np.uint8:
            return self._bytes(np.ascontiguousarray(pixels)[None])[0]
        return self._run_float(pixels)


def load_onnx_model(path: Path, device: str) -> Model:
    model = OnnxModel(path, choose_device(device))
    return Pooled(model._float.outputs, model.traits) if model.traits.pools else model
