"""LIBMF through its C interface."""

import ctypes
from pathlib import Path

import numpy as np

NODE = np.dtype([("user", "i4"), ("item", "i4"), ("value", "f4")])


class Problem(ctypes.Structure):
    _fields_ = (
        ("users", ctypes.c_int),
        ("items", ctypes.c_int),
        ("count", ctypes.c_longlong),
        ("nodes", ctypes.c_void_p),
    )


class Parameter(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int) for name in ("loss", "rank", "threads", "bins", "epochs")),
        *((name, ctypes.c_float) for name in ("p1", "p2", "q1", "q2", "eta", "alpha", "c")),
        *((name, ctypes.c_bool) for name in ("nmf", "quiet", "copy_data")),
    )


class Model(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int) for name in ("loss", "users", "items", "rank")),
        ("mean", ctypes.c_float),
        ("p", ctypes.POINTER(ctypes.c_float)),
        ("q", ctypes.POINTER(ctypes.c_float)),
    )


class Libmf:
    """Trains on one array of NODE. A model lives until the next is trained."""

    def __init__(self, library: Path, nodes: np.ndarray) -> None:
        self.library = ctypes.CDLL(str(library))
        self.library.mf_get_default_param.restype = Parameter
        self.library.mf_train.restype = ctypes.POINTER(Model)
        self.nodes = nodes
        users, items = (int(nodes[side].max()) + 1 for side in ("user", "item"))
        self.problem = Problem(users, items, len(nodes), nodes.ctypes.data)
        self.model = ctypes.POINTER(Model)()

    def train(self, **settings: float) -> None:
        parameter = self.library.mf_get_default_param()
        parameter.quiet = True
        for name, value in settings.items():
            setattr(parameter, name, value)
        self.library.mf_destroy_model(ctypes.byref(self.model))
        self.model = self.library.mf_train(ctypes.byref(self.problem), parameter)

    def rmse(self, test: np.ndarray) -> float:
        """With predictions clipped to the scale, and the mean for an item that it has not met."""
        model = self.model.contents
        p = np.ctypeslib.as_array(model.p, (model.users, model.rank))
        q = np.ctypeslib.as_array(model.q, (model.items, model.rank))
        scores = np.einsum("ij,ij->i", p[test["user"]], q[test["item"]])
        values = self.nodes["value"]
        predictions = np.nan_to_num(scores, nan=model.mean).clip(values.min(), values.max())
        return float(np.sqrt(np.mean((predictions - test["value"]) ** 2)))
