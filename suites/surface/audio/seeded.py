"""Random audio transforms under a seed."""

import mindspore.dataset as ds
from mindspore.dataset import audio
from signals import RATE, noise, piped

from mscompat import case

WAVE = noise(1, 12)
POWER = noise(1, 5, 6, low=0.1, high=2)

RANDOM = {
    "Dither": lambda: (audio.Dither(), WAVE),
    "Dither-gaussian": lambda: (audio.Dither(audio.DensityFunction.GPDF), WAVE),
    "Dither-rectangular-shaped": lambda: (audio.Dither(audio.DensityFunction.RPDF, True), WAVE),
    "FrequencyMasking": lambda: (audio.FrequencyMasking(True, 4, mask_value=9.0), POWER),
    "GriffinLim": lambda: (audio.GriffinLim(n_fft=8, n_iter=2), POWER),
    "InverseMelScale": lambda: (audio.InverseMelScale(5, 3, RATE, max_iter=5), POWER[:, :3]),
    "MaskAlongAxisIID": lambda: (audio.MaskAlongAxisIID(4, -1.0, 2), POWER),
    "TimeMasking": lambda: (audio.TimeMasking(True, 5, mask_value=9.0), POWER),
}


@case(each=RANDOM)
def eager(make):
    ds.config.set_seed(5)
    transform, signal = make()
    given = signal.copy()
    return {"calls": [transform(given) for _ in range(3)], "input afterwards": given}


@case(each=RANDOM)
def two_epochs(make):
    ds.config.set_seed(5)
    transform, signal = make()
    iterator = piped(transform, signal, signal, signal).create_tuple_iterator(num_epochs=2, output_numpy=True)
    return [list(iterator) for _ in range(2)]


@case(each={"FrequencyMasking": audio.FrequencyMasking, "TimeMasking": audio.TimeMasking})
def mask_at_a_fixed_place(transform):
    ds.config.set_seed(5)
    return {"defaults": transform()(POWER), "placed": transform(False, 2, 1, 9.0)(POWER)}
