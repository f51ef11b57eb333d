"""Compresses an event's JSON for the hot store.

One event is too short to compress alone, so zstd gets a dictionary. It was trained once, on generated events:
one trained on users' events would keep their text beyond any erasure. It is part of the stored format.
"""

import threading
from pathlib import Path

import zstandard

_DICTIONARY = Path(__file__).with_suffix(".zdict").read_bytes()


class _Codec(threading.local):
    def __init__(self) -> None:
        dictionary = zstandard.ZstdCompressionDict(_DICTIONARY)
        self.compress = zstandard.ZstdCompressor(level=1, dict_data=dictionary, write_dict_id=False).compress
        self.decompress = zstandard.ZstdDecompressor(dict_data=dictionary).decompress


_codec = _Codec()


def pack(json: bytes) -> bytes:
    return _codec.compress(json)


def unpack(body: bytes) -> bytes:
    return _codec.decompress(body)
