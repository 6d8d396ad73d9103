"""Transforms to, from and between spectra, and the matrices behind them."""

from mindspore.dataset import audio
from signals import RATE, noise, trial

from mscompat import case
from observing import outcome

WAVE = noise(1, 24)
POWER = noise(1, 5, 6, low=0.1, high=2)  # channel, frequency, time
COMPLEX = noise(1, 5, 4, 2)  # and last, the real and imaginary parts
FRAMES = {"n_fft": 8}
MELS = {"sample_rate": RATE, "n_mels": 3}
SLANEY = {"f_min": 200.0, "f_max": 3500.0, "norm": audio.NormType.SLANEY}
# LFCC and MFCC take all of these settings or none.
LONG_FRAMES = {
    "n_fft": 16,
    "win_length": 16,
    "hop_length": 8,
    "pad": 0,
    "power": 2.0,
    "normalized": False,
    "center": True,
}
LONG_FRAMES.update(window=audio.WindowType.HANN, pad_mode=audio.BorderType.REFLECT, onesided=True)
# With float64, the filter banks take the bytes of one float type for another, and give nonsense.
NARROW = ("float16", "int16")

SPECTRAL = {
    "AmplitudeToDB": lambda: trial(
        audio.AmplitudeToDB,
        POWER,
        {},
        {"stype": audio.ScaleType.MAGNITUDE, "ref_value": 2.0},
        {"amin": 0.5},
        {"top_db": 3.0},
        bad={"amin": 0.0},
    ),
    "Angle": lambda: trial(audio.Angle, COMPLEX, {}),
    "ComplexNorm": lambda: trial(audio.ComplexNorm, COMPLEX, {}, {"power": 3.0}, bad={"power": -1.0}),
    "ComputeDeltas": lambda: trial(
        audio.ComputeDeltas,
        POWER,
        {},
        {"win_length": 3},
        *({"pad_mode": mode} for mode in audio.BorderType),
        bad={"win_length": 2},
    ),
    "DBToAmplitude": lambda: trial(
        audio.DBToAmplitude, POWER, {"ref": 2.0, "power": 0.5}, {"power": 1.0}, bad={"ref": "2"}
    ),
    "GriffinLim": lambda: trial(
        audio.GriffinLim,
        POWER,
        dict(FRAMES, n_iter=2, rand_init=False),
        {"window_type": audio.WindowType.HAMMING, "power": 1.0, "momentum": 0.5, "length": 22},
        bad={"win_length": 9},
    ),
    "InverseSpectrogram": lambda: trial(
        audio.InverseSpectrogram,
        COMPLEX,
        FRAMES,
        {"length": 10, "pad": 1, "normalized": True},
        {"hop_length": 2, "window": audio.WindowType.HAMMING, "center": False},
        bad={"n_fft": 16},
        dtypes=["float64"],  # it reads narrower types as float32, past their end
    ),
    "LFCC": lambda: trial(
        audio.LFCC,
        WAVE,
        {"sample_rate": RATE, "n_filter": 4, "n_lfcc": 3, "speckwargs": LONG_FRAMES},
        {"f_min": 200.0, "f_max": 3500.0, "norm": audio.NormMode.NONE, "log_lf": True},
        bad={"dct_type": 1},
        dtypes=NARROW,
    ),
    "MFCC": lambda: trial(
        audio.MFCC,
        WAVE,
        {
            "sample_rate": RATE,
            "n_mfcc": 3,
            "melkwargs": dict(LONG_FRAMES, **SLANEY, n_mels=4, mel_scale=audio.MelType.HTK),
        },
        {"norm": audio.NormMode.NONE, "log_mels": True},
        bad={"n_mfcc": 5},
        dtypes=NARROW,
    ),
    "Magphase": lambda: trial(
        audio.Magphase, COMPLEX, {}, {"power": 2.0}, bad={"power": -1.0}, outputs=("size", "phase")
    ),
    "MaskAlongAxis": lambda: trial(
        audio.MaskAlongAxis,
        POWER,
        {"mask_start": 1, "mask_width": 2, "mask_value": -1.0, "axis": 1},
        {"axis": 2},
        bad={"mask_width": 9},
    ),
    "MelScale": lambda: trial(
        audio.MelScale,
        POWER,
        dict(MELS, n_stft=5),
        dict(SLANEY, mel_type=audio.MelType.SLANEY),
        bad={"f_min": 5000.0},
    ),
    "MelSpectrogram": lambda: trial(
        audio.MelSpectrogram,
        WAVE,
        dict(MELS, n_fft=16),
        dict(SLANEY, mel_scale=audio.MelType.SLANEY),
        {"win_length": 12, "hop_length": 4, "pad": 2, "power": 1.0, "normalized": True, "center": False},
        bad={"win_length": 17},
        dtypes=NARROW,
    ),
    "PhaseVocoder": lambda: trial(
        audio.PhaseVocoder,
        COMPLEX,
        {"rate": 1.5, "phase_advance": noise(5, 1)},
        {"rate": 0.8},
        bad={"phase_advance": noise(4, 1)},
    ),
    "SlidingWindowCmn": lambda: trial(
        audio.SlidingWindowCmn,
        POWER,
        {},
        {"cmn_window": 2, "min_cmn_window": 2},
        {"cmn_window": 4, "center": True, "norm_vars": True},
        bad={"cmn_window": -1},
    ),
    "SpectralCentroid": lambda: trial(
        audio.SpectralCentroid,
        WAVE,
        dict(FRAMES, sample_rate=RATE),
        {"win_length": 6, "hop_length": 2, "pad": 2},
        *({"window": window} for window in audio.WindowType),
        bad={"win_length": 9},
    ),
    "Spectrogram": lambda: trial(
        audio.Spectrogram,
        WAVE,
        FRAMES,
        {"win_length": 6, "hop_length": 5, "pad": 2, "power": 1.0, "normalized": True},
        {"center": False, "onesided": False},
        {"pad_mode": audio.BorderType.CONSTANT, "window": audio.WindowType.KAISER},
        {"power": 0.0},
        bad={"hop_length": 0},
    ),
    "TimeStretch": lambda: trial(
        audio.TimeStretch,
        COMPLEX,
        {"n_freq": 5, "fixed_rate": 1.5},
        {"hop_length": 1, "fixed_rate": 0.8},
        {"fixed_rate": None},
        bad={"fixed_rate": 0.0},
    ),
}


@case(each=SPECTRAL)
def spectral(observe):
    return observe()


MATRICES = {
    "create_dct": lambda: {
        "defaults": audio.create_dct(3, 5),
        "orthonormal": audio.create_dct(3, 5, audio.NormMode.ORTHO),
        "no coefficients": outcome(lambda: audio.create_dct(0, 5)),
    },
    "linear_fbanks": lambda: {
        "whole range": audio.linear_fbanks(9, 0, 4000, 3, RATE),
        "band": audio.linear_fbanks(9, 700.0, 3100.0, 3, RATE),
        "reversed band": outcome(lambda: audio.linear_fbanks(9, 3100.0, 700.0, 3, RATE)),
    },
    "melscale_fbanks": lambda: {
        "defaults": audio.melscale_fbanks(9, 0, 4000, 3, RATE),
        "slaney": audio.melscale_fbanks(9, 200, 3500, 3, RATE, audio.NormType.SLANEY, audio.MelType.SLANEY),
        "norm by name": outcome(lambda: audio.melscale_fbanks(9, 0, 4000, 3, RATE, "slaney")),
    },
}


@case(each=MATRICES)
def matrix(observe):
    return observe()
