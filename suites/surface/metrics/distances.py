"""Metrics of numbers, masks, sentences and images, and a user's own."""

import numpy as np
from mindspore import Tensor, nn, train
from scoring import labels, trial, uniform

from mscompat import case
from observing import outcome


def mask(top, left, height, width):
    image = np.zeros((8, 9), np.int32)
    image[top : top + height, left : left + width] = 1
    return image


PAIRS = [(uniform(rows, rows, 2), uniform(rows + 1, rows, 2)) for rows in (4, 3)]
MASKS = [(mask(0, 0, 3, 4), mask(2, 3, 5, 5), 1), (mask(4, 1, 3, 3), mask(1, 2, 4, 6), 1)]
OTHER_NORMS = ({"distance_metric": "chessboard"}, {"distance_metric": "taxicab"})
SENTENCES = [
    ("the cat sat on the red mat", ["the cat sat on the mat", "a red mat"]),
    ("a dog ran off", ["then a dog ran far away from the old house"]),
]
TRANSLATIONS = [([guess.split()], [[each.split() for each in right]]) for guess, right in SENTENCES]

MEASURING = {
    "BleuScore": lambda: trial(
        train.BleuScore, TRANSLATIONS, {}, {"n_gram": 2}, {"smooth": True}, bad={"n_gram": 5}
    ),
    "CosineSimilarity": lambda: trial(
        train.CosineSimilarity,
        [pair[:1] for pair in PAIRS],
        {},
        {"similarity": "dot", "zero_diagonal": False},
        *({"reduction": way} for way in ("sum", "mean")),
        bad={"reduction": "max"},
    ),
    "Dice": lambda: trial(
        train.Dice,
        [(guess, labels(3, 2, *guess.shape)) for guess, _ in PAIRS],
        {},
        {"smooth": 0.5},
        bad={"smooth": 0.0},
    ),
    "HausdorffDistance": lambda: trial(
        train.HausdorffDistance,
        MASKS,
        {},
        *OTHER_NORMS,
        {"percentile": 60.0},
        {"directed": True, "crop": False},
        bad={"percentile": 101.0},
    ),
    "Loss": lambda: trial(train.Loss, [(uniform(1, 3),), (np.array(2.5, np.float32),)], {}),
    "MAE": lambda: trial(train.MAE, PAIRS, {}),
    "MSE": lambda: trial(train.MSE, PAIRS, {}),
    "MeanSurfaceDistance": lambda: trial(
        train.MeanSurfaceDistance, MASKS, {}, *OTHER_NORMS, {"symmetric": True}, bad={"symmetric": 1}
    ),
    "RootMeanSquareDistance": lambda: trial(
        train.RootMeanSquareDistance,
        MASKS,
        {},
        *OTHER_NORMS,
        {"symmetric": True},
        bad={"distance_metric": "cosine"},
    ),
}


@case(each=MEASURING)
def measuring(observe):
    return observe()


@case
def occlusion_sensitivity():
    network = nn.Dense(6, 3, weight_init=Tensor(uniform(1, 3, 6)), has_bias=False)
    batches = [(network, uniform(seed, 1, 6), np.array(seed, np.int32)) for seed in (1, 2)]
    options = {"pad_val": 0.5, "margin": 1, "n_batch": 4, "b_box": [1, 4]}
    return trial(train.OcclusionSensitivity, batches, {}, options, bad={"b_box": [0, 6]})


@case
def metric_of_the_user():
    class LargestError(train.Metric):
        def __init__(self):
            super().__init__()
            self.clear()

        def clear(self):
            self.errors = []

        @train.rearrange_inputs
        def update(self, guess, truth):
            self.errors.append((self._convert_data(guess) - self._convert_data(truth)).max())

        def eval(self):
            return max(self.errors)

    return {
        **trial(LargestError, PAIRS, {}),
        "indexes as a tuple": outcome(lambda: LargestError().set_indexes((1, 0)).indexes),
        "abstract base": outcome(lambda: type(train.Metric())),
    }
