"""ONNX Runtime sessions, set up one way for every engine."""

from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime

from callreview.core.errors import ModelError
from callreview.weights.catalog import PROBE, PROBE_WIDTH

# One arena for all sessions: with one each, every stage of the encoder would keep its own peak.
onnxruntime.create_and_register_allocator(
    onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    ),
    onnxruntime.OrtArenaCfg({"arena_extend_strategy": 1}),  # grows by what is asked for, not by doubling
)


def open_session(path: Path, exact_kernels: bool = False) -> onnxruntime.InferenceSession:
    """A session that runs on its caller's thread: two inputs on one thread each beat one input on two."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # every input has another length, so plans would only pile up
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.add_session_config_entry("session.x64quantprecision", str(int(exact_kernels)))
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise ModelError(f"{path} cannot be loaded: run `callreview models fetch` to repair it") from error


def open_int8_session(path: Path) -> onnxruntime.InferenceSession:
    return open_session(path, exact_kernels=saturates(path.parent))


@cache
def saturates(folder: Path) -> bool:
    """Whether this processor's fast int8 kernels overflow, as on x86 without VNNI.

    The exact kernels are half as fast, and ONNX Runtime would use them on some processors that have VNNI too.
    """
    (total,) = open_session(folder / PROBE).run(None, {"ones": np.ones((4, PROBE_WIDTH), np.float32)})
    return not np.allclose(total, PROBE_WIDTH, rtol=0.01)
