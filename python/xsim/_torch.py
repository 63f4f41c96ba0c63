"""A PyTorch module as a workload."""

import importlib
import os
import shutil
import sys
import tempfile
import threading
import weakref
from typing import Any

from xsim._errors import InputError

# PyTorch's exporter keeps its state in globals.
EXPORT_LOCK = threading.Lock()


class TorchModel(os.PathLike[str]):
    """A torch.nn.Module, exported once to an ONNX file that lives as long as this object.

    Args:
        module: The model.
        inputs: An example tensor, or a tuple of them. Their shapes are the workload's.
        options: Further keywords of `torch.onnx.export`, such as `dynamic_axes`.
    """

    __module__ = "xsim"

    def __init__(self, module: Any, inputs: Any, **options: Any) -> None:
        # An import statement would have type checkers read all of PyTorch.
        torch = importlib.import_module("torch")
        folder = tempfile.mkdtemp(prefix="xsim-")
        weakref.finalize(self, remove_own_folder, folder, os.getpid())
        name = type(module).__name__
        self._path = os.path.join(folder, name + ".onnx")
        try:
            with EXPORT_LOCK:
                torch.onnx.export(module, inputs, self._path, **options)
        except Exception as error:
            raise InputError(f"PyTorch cannot export {name} with these inputs: {error}") from error

    def __fspath__(self) -> str:
        return self._path


def remove_own_folder(folder: str, owner: int) -> None:
    # A forked child must leave it to its parent.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


def is_module(value: object) -> bool:
    # Importing PyTorch takes seconds, and whoever has a module has done it.
    networks = sys.modules.get("torch.nn")
    return isinstance(value, getattr(networks, "Module", ()))


def exported(value: object) -> object:
    """A TorchModel for a pair of a module and its inputs, and any other value as it is."""
    if is_module(value):
        raise InputError("a torch.nn.Module needs example inputs; pass (module, inputs)")
    if isinstance(value, tuple) and len(value) == 2 and is_module(value[0]):
        return TorchModel(*value)
    if isinstance(value, (list, tuple)):
        raise InputError("an input is a name, a path, a dict or (module, inputs); "
                         "pass several one by one")
    return value
