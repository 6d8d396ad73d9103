"""Recursive filters, on two channels."""

from mindspore.dataset import audio
from signals import RATE, noise, trial

from mscompat import case

BAND = {"sample_rate": RATE, "central_freq": 900.0}
CUTOFF = {"sample_rate": RATE, "cutoff_freq": 1500.0}
SHELF = {"sample_rate": RATE, "gain": 6.0}
COEFFICIENTS = {"a_coeffs": [1.0, -0.4, 0.1], "b_coeffs": [1.5, 0.6, 0.2]}

# Each row: the required arguments, other ones, and a bad one.
FILTERS = {
    "AllpassBiquad": (audio.AllpassBiquad, BAND, {"Q": 0.3}, {"Q": 0.0}),
    "BandBiquad": (audio.BandBiquad, BAND, {"Q": 0.3, "noise": True}, {"noise": 1}),
    "BandpassBiquad": (audio.BandpassBiquad, BAND, {"Q": 0.3, "const_skirt_gain": True}, {"Q": 1.5}),
    "BandrejectBiquad": (audio.BandrejectBiquad, BAND, {"Q": 0.3}, {"sample_rate": 0}),
    "BassBiquad": (audio.BassBiquad, SHELF, {"central_freq": 700.0, "Q": 0.3}, {"gain": "6"}),
    "Biquad": (
        audio.Biquad,
        {"b0": 0.5, "b1": 0.2, "b2": 0.1, "a0": 1, "a1": -0.3, "a2": 0.1},
        {"a0": 0.5},
        {"a0": 0},
    ),
    "DeemphBiquad": (
        audio.DeemphBiquad,
        {"sample_rate": 44100},
        {"sample_rate": 48000},
        {"sample_rate": RATE},
    ),
    "EqualizerBiquad": (audio.EqualizerBiquad, dict(SHELF, center_freq=900.0), {"Q": 0.3}, {"Q": -1.0}),
    "Filtfilt": (audio.Filtfilt, COEFFICIENTS, {"clamp": False}, {"a_coeffs": [1.0]}),
    "HighpassBiquad": (audio.HighpassBiquad, CUTOFF, {"Q": 0.3}, {"sample_rate": 8e3}),
    "LFilter": (audio.LFilter, COEFFICIENTS, {"clamp": False}, {"a_coeffs": [0.0, 0.1, 0.1]}),
    "LowpassBiquad": (audio.LowpassBiquad, CUTOFF, {"Q": 0.3}, {"cutoff_freq": None}),
    "RiaaBiquad": (audio.RiaaBiquad, {"sample_rate": 44100}, {"sample_rate": 96000}, {"sample_rate": 1}),
    "TrebleBiquad": (audio.TrebleBiquad, SHELF, {"central_freq": 2000.0, "Q": 0.3}, {"Q": 2.0}),
}


@case(each=FILTERS)
def filtered(row):
    transform, required, other, bad = row
    return trial(transform, noise(2, 12), required, other, bad=bad)
