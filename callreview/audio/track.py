"""Arrays as long as a call, kept out of memory."""

import os
import weakref
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from threading import Lock
from typing import NamedTuple

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from numpy.typing import DTypeLike, NDArray

from callreview.core.errors import UnreadableError

_IN_MEMORY = 16 << 20


class Spool:
    """A list of arrays. Past a few megabytes it moves to a nameless temporary file.

    Audio holds card numbers, and deleted blocks stay on a disk, so it is encrypted with a key that is never stored.
    """

    def __init__(self, arrays: Iterable[NDArray] = ()) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._key, self._lock = algorithms.AES(os.urandom(16)), Lock()
        self._places: list[tuple[int, int, np.dtype, tuple[int, ...]]] = []
        for array in arrays:
            self.append(array)

    def append(self, array: NDArray) -> None:
        with self._lock:
            offset = self._file.seek(0, os.SEEK_END)
            try:
                self._file.write(self._crypt(offset, array.tobytes()))
                self._file.flush()
            except OSError as error:
                raise UnreadableError(f"the folder for temporary files cannot be written: {error.strerror}") from error
            self._places.append((offset, array.nbytes, array.dtype, array.shape))

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: int) -> NDArray:
        offset, size, kind, shape = self._places[index]
        with self._lock:
            self._file.seek(offset)
            sealed = self._file.read(size)
        return np.frombuffer(self._crypt(offset, sealed), kind).reshape(shape)

    def __iter__(self) -> Iterator[NDArray]:
        return map(self.__getitem__, range(len(self)))

    def _crypt(self, offset: int, data: bytes) -> bytes:
        return Cipher(self._key, modes.CTR(offset.to_bytes(16))).encryptor().update(data)


class _Piece(NamedTuple):
    start: int
    end: int


class Track:
    """Samples or frames on a call's own time, read by slice. It is zero where nothing was put."""

    def __init__(self, kind: DTypeLike, *row: int, length: int = 0) -> None:
        self._kind, self._row, self.length = kind, row, length
        self._spool = Spool()
        self._pieces: list[_Piece] = []

    def put(self, start: int, rows: NDArray) -> None:
        """Pieces come in the order of time."""
        self._spool.append(rows.astype(self._kind, copy=False))
        self._pieces.append(_Piece(start, start + len(rows)))
        self.length = max(self.length, start + len(rows))

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, wanted: slice) -> NDArray:
        start, end, _ = wanted.indices(self.length)
        rows = np.zeros((max(0, end - start), *self._row), self._kind)
        for index in range(bisect_right(self._pieces, start, key=lambda piece: piece.end), len(self._pieces)):
            piece = self._pieces[index]
            first, last = max(start, piece.start), min(end, piece.end)
            if piece.start >= end:
                break
            rows[first - start : last - start] = self._spool[index][first - piece.start : last - piece.start]
        return rows


Rows = Track | NDArray  # either is read by slice
