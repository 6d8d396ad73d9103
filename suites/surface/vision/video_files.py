"""Reading a video: an AVI file with three JPEG frames and a sound track."""

import struct
from pathlib import Path

import mindspore.dataset as ds
import numpy as np
from mindspore.dataset import vision
from pictures import encoded, picture

from mscompat import case
from observing import outcome

FRAMES, SIDE, FRAME_RATE, SAMPLE_RATE = 3, 16, 5, 8000


def chunk(tag, *parts):
    body = b"".join(parts)
    return tag + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)


def stream(kind, codec, rate, length, sample_size, layout):
    header = struct.pack("<IHH8I4h", 0, 0, 0, 0, 1, rate, 0, length, 0, 0, sample_size, 0, 0, SIDE, SIDE)
    return chunk(b"LIST", b"strl", chunk(b"strh", kind, codec, header), chunk(b"strf", layout))


def write_video():
    samples = SAMPLE_RATE // FRAME_RATE
    sound = np.random.RandomState(0).randint(-9000, 9000, (FRAMES, samples)).astype("<i2")
    bitmap = struct.pack("<IiiHH4s5I", 40, SIDE, SIDE, 1, 24, b"MJPG", SIDE * SIDE * 3, 0, 0, 0, 0)
    wave = struct.pack("<HHIIHH", 1, 1, SAMPLE_RATE, SAMPLE_RATE * 2, 2, 16)
    header = struct.pack("<14I", 10**6 // FRAME_RATE, 0, 0, 0, FRAMES, 0, 2, 0, SIDE, SIDE, 0, 0, 0, 0)
    streams = (
        stream(b"vids", b"MJPG", FRAME_RATE, FRAMES, 0, bitmap),
        stream(b"auds", bytes(4), SAMPLE_RATE, sound.size, 2, wave),
    )
    # Grey frames: the conversion of colours rounds by the instruction set.
    frames = [np.repeat(picture(index, (SIDE, SIDE, 1)), 3, axis=2) for index in range(FRAMES)]
    packets = (
        chunk(b"00dc", encoded(frame, "JPEG").tobytes()) + chunk(b"01wb", part.tobytes())
        for frame, part in zip(frames, sound)
    )
    headers = chunk(b"LIST", b"hdrl", chunk(b"avih", header), *streams)
    Path("clip.avi").write_bytes(chunk(b"RIFF", b"AVI ", headers, chunk(b"LIST", b"movi", *packets)))
    return "clip.avi"


def summary(frames, sound):
    return {"frames": frames.shape, "corner": frames[:, :2, :3], "sound": sound.shape, "start": sound[:, :8]}


@case(may_raise=AttributeError)
def read_video():
    path = write_video()
    frames, sound, rates = vision.read_video(path)
    return {
        "whole": summary(frames, sound),
        "rates": rates,
        "by seconds": summary(*vision.read_video(path, 0.2, 0.4, "sec")[:2]),
        "backwards": outcome(lambda: vision.read_video(path, 2, 1)),
    }


@case(may_raise=AttributeError)
def reading_a_missing_video_is_refused():
    read = vision.read_video
    return outcome(lambda: read("missing.avi"))


@case(may_raise=AttributeError)
def read_video_timestamps():
    path = write_video()
    return {"pts": vision.read_video_timestamps(path), "sec": vision.read_video_timestamps(path, "sec")}


@case(may_raise=AttributeError)
def decode_video():
    return summary(*vision.DecodeVideo()(np.fromfile(write_video(), np.uint8)))


@case(may_raise=AttributeError)
def video_decoder():
    decoder = vision.VideoDecoder(write_video())
    return {
        "backend": ds.config.get_video_backend(),
        "metadata": decoder.metadata,
        "frames without Ascend": outcome(lambda: decoder.get_frames_at([0])),
    }
