"""Tiny image and sound files. They are encoded here, so that their bytes depend on no library's version."""

import io
import struct
import wave
import zlib

import numpy as np


def noise(seed, *shape):
    return np.random.RandomState(seed).randint(0, 256, shape).astype(np.uint8)


def png(seed, channels=3):
    """2 by 3 pixels, uncompressed."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBxxx", 3, 2, 8, {1: 0, 3: 2, 4: 6}[channels])
    lines = b"".join(b"\0" + line.tobytes() for line in noise(seed, 2, 3, channels))
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + zlib.compress(lines, 0)) + chunk(b"IEND")


def jpeg(seed, channels=3):
    """2 by 3 pixels of a baseline JPEG: one block per channel, with a level and a slope to the right."""

    def segment(marker, *body):
        return struct.pack(">BBH", 0xFF, marker, len(body) + 2) + bytes(body)

    ids = range(1, channels + 1)
    # A block: the code for "a 6-bit level", the level; the code for "a 1-bit slope", the slope; the end.
    bits = "".join(f"0{level % 64:06b}1010" for level in noise(seed, channels).tolist())
    scan = int(bits + "1" * (-len(bits) % 8), 2).to_bytes((len(bits) + 7) // 8, "big")
    parts = [
        segment(0xDB, 0, 5, *[99] * 63),
        segment(0xC0, 8, 0, 2, 0, 3, channels, *[byte for n in ids for byte in (n, 0x11, 0)]),
        segment(0xC4, 0x00, 1, *[0] * 15, 6),
        segment(0xC4, 0x10, 1, 1, *[0] * 14, 0, 1),
        segment(0xDA, channels, *[byte for n in ids for byte in (n, 0)], 0, 63, 0),
        scan.replace(b"\xff", b"\xff\0"),
    ]
    return b"\xff\xd8" + b"".join(parts) + b"\xff\xd9"


def images(paths):
    """A different picture for each path, in the format of its suffix."""
    return {path: (png if path.endswith("png") else jpeg)(seed) for seed, path in enumerate(paths)}


def wav(seed, rate=16000, channels=1):
    """Four frames of 16 bits."""
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((channels, 2, rate, 0, "NONE", ""))
        writer.writeframes(noise(seed, 8 * channels).tobytes())
    return file.getvalue()


def sounds(paths, rate=16000):
    return {path: wav(seed, rate) for seed, path in enumerate(paths)}


def mat(**variables):
    from scipy.io import savemat

    file = io.BytesIO()
    savemat(file, variables)
    return file.getvalue()
