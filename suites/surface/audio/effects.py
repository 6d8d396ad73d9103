"""Transforms from a waveform to a waveform."""

import numpy as np
from mindspore.dataset import audio
from signals import RATE, noise, trial

from mscompat import case

WAVE = noise(2, 12)
CODES = noise(2, 12, low=0, high=63).round()
FRAMES = {"n_fft": 16, "hop_length": 4}

EFFECTS = {
    "Contrast": lambda: trial(
        audio.Contrast, WAVE, {}, {"enhancement_amount": 20.0}, bad={"enhancement_amount": 101}
    ),
    "DCShift": lambda: trial(
        audio.DCShift,
        WAVE,
        {"shift": 0.4},
        {"limiter_gain": 0.05},
        {"shift": -0.4, "limiter_gain": 0.05},
        bad={"shift": 3.0},
    ),
    "Fade": lambda: trial(
        audio.Fade,
        WAVE,
        {"fade_in_len": 5, "fade_out_len": 4},
        *({"fade_shape": shape} for shape in audio.FadeShape),
        bad={"fade_in_len": 13},
    ),
    "Flanger": lambda: trial(
        audio.Flanger,
        noise(2, 24),
        {"sample_rate": 1000},
        {"delay": 2.0, "depth": 4.0, "regen": 30.0, "width": 50.0, "speed": 8.0, "phase": 60.0},
        {
            "speed": 8.0,
            "modulation": audio.Modulation.TRIANGULAR,
            "interpolation": audio.Interpolation.QUADRATIC,
        },
        bad={"depth": 11.0},
    ),
    "Gain": lambda: trial(audio.Gain, WAVE, {}, {"gain_db": -6.0}, {"gain_db": 0}, bad={"gain_db": "1"}),
    "MuLawDecoding": lambda: trial(
        audio.MuLawDecoding, CODES, {}, {"quantization_channels": 64}, bad={"quantization_channels": 0}
    ),
    "MuLawEncoding": lambda: trial(
        audio.MuLawEncoding, WAVE, {}, {"quantization_channels": 16}, bad={"quantization_channels": 2.0}
    ),
    "Overdrive": lambda: trial(audio.Overdrive, WAVE, {}, {"gain": 3.0, "color": 60.0}, bad={"color": 101.0}),
    "Phaser": lambda: trial(
        audio.Phaser,
        noise(2, 24),
        {"sample_rate": 1000},
        {
            "gain_in": 0.7,
            "gain_out": 0.5,
            "delay_ms": 5.0,
            "decay": 0.6,
            "mod_speed": 2.0,
            "sinusoidal": False,
        },
        bad={"decay": 1.0},
    ),
    "PitchShift": lambda: trial(
        audio.PitchShift,
        noise(1, 32),
        dict(FRAMES, sample_rate=40, n_steps=4),
        {"n_steps": -3, "bins_per_octave": 6, "win_length": 12, "window": audio.WindowType.HAMMING},
        bad={"bins_per_octave": 0},
    ),
    "Resample": lambda: trial(
        audio.Resample,
        WAVE,
        {"orig_freq": 6, "new_freq": 4},
        {"new_freq": 9, "lowpass_filter_width": 3, "rolloff": 0.8},
        {"resample_method": audio.ResampleMethod.KAISER_WINDOW},
        {"resample_method": audio.ResampleMethod.KAISER_WINDOW, "beta": 5.0},
        bad={"rolloff": 0.0},
    ),
    "Vol": lambda: trial(
        audio.Vol,
        WAVE,
        {"gain": 1.5},
        *({"gain_type": kind} for kind in (audio.GainType.POWER, audio.GainType.DB)),
        bad={"gain": -1.0},
    ),
}


@case(each=EFFECTS)
def effect(observe):
    return observe()


def tone(frequency, seconds):
    """A sawtooth: like a voice, it has many harmonics."""
    return (np.arange(int(seconds * RATE)) * frequency % RATE / RATE - 0.5).astype(np.float32)


@case
def pitch_of_two_tones():
    signal = np.concatenate([tone(200, 0.12), tone(320, 0.12)])[None]
    narrow = {"frame_time": 0.02, "win_length": 3, "freq_low": 150, "freq_high": 1000}
    return trial(audio.DetectPitchFrequency, signal, {"sample_rate": RATE}, narrow, bad={"freq_low": 0})


@case
def voice_activity():
    """So far, every release keeps as many samples whether or not it hears a voice."""
    signal = np.concatenate([np.zeros(RATE, np.float32), tone(200, 0.5)]) + noise(RATE * 3 // 2) / 1000
    choices = {
        "defaults": {},
        "earlier": {"pre_trigger_time": 0.2, "measure_freq": 10.0},
        "deaf": {"trigger_level": 1000.0},
    }
    trimmed = {name: audio.Vad(RATE, lp_filter_freq=3000.0, **each)(signal) for name, each in choices.items()}
    return {name: (voice.shape, voice[:4]) for name, voice in trimmed.items()}
