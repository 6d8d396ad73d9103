"""Transforms that are made of others, built-in ones or the user's."""

import json

import mindspore.dataset as ds
import numpy as np
from mindspore.dataset import transforms, vision
from PIL import Image

from mscompat import case
from observing import outcome
from pipelines import epochs


def appending(number):
    return transforms.Concatenate(append=np.array([number]))


def appending_in_python(number):
    return lambda values: np.append(values, number)


def two_epochs(transform):
    data = ds.NumpySlicesDataset({"x": [[0]] * 5}, shuffle=False)
    return epochs(data.map(transform, "x", num_parallel_workers=1), 2)


# Each step appends its number, so the result says which ran, and in what order.
COMBINERS = {
    "Compose": lambda step: transforms.Compose([step(1), transforms.Compose([step(2), step(3)])]),
    "RandomApply": lambda step: transforms.RandomApply([step(1), step(2)]),
    "RandomChoice": lambda step: transforms.RandomChoice([step(1), step(2), step(3)]),
    "RandomOrder": lambda step: transforms.RandomOrder([step(1), step(2), step(3)]),
}


@case(each=COMBINERS)
def in_a_pipeline(combine):
    ds.config.set_seed(11)
    return {"built-in": two_epochs(combine(appending)), "functions": two_epochs(combine(appending_in_python))}


@case(each=COMBINERS)
def called_directly(combine):
    ds.config.set_seed(11)
    made = {"built-in": combine(appending), "functions": combine(appending_in_python)}
    return {name: [transform(np.array([0])) for _ in range(6)] for name, transform in made.items()}


@case
def random_order_shuffles_the_given_list():
    ds.config.set_seed(11)
    steps = [appending_in_python(number) for number in range(6)]
    transforms.RandomOrder(steps)(np.array([0]))
    return [int(step([]).item()) for step in steps]


def grey():
    return np.arange(12, dtype=np.uint8).reshape(3, 4) * 20


@case
def compose_of_pil_and_array_transforms():
    return transforms.Compose([vision.ToPIL(), vision.Resize((2, 3)), vision.ToTensor()])(grey())


@case
def compose_of_two_columns():
    composed = transforms.Compose([lambda a, b: (a + b, a - b), lambda total, gap: total * gap])
    return composed(np.array([3, 4]), np.array([1, 2]))


@case
def transform_to_json_and_back():
    text = transforms.Compose([vision.ToPIL(), vision.Grayscale(3), vision.FiveCrop(2)]).to_json()
    steps = json.loads(text)["tensor_op_params"]["transforms"]
    rebuilt = vision.Grayscale.from_json(json.dumps(steps[1]["tensor_op_params"]))
    return {"steps": steps, "rebuilt": np.array(rebuilt(Image.fromarray(grey())))}


@case
def marked_as_not_random():
    def observe(mark):
        def double(values):
            return values * 2

        marked = mark(double)
        return {
            "is itself": marked is double,
            "random": marked.random,
            "rows": two_epochs([appending(4), marked]),
        }

    return {"transforms": observe(transforms.not_random), "vision": observe(vision.not_random)}


@case
def bad_arguments():
    attempts = {
        "nothing": lambda: transforms.Compose([]),
        "tuple": lambda: transforms.Compose((appending(1),)),
        "not callable": lambda: transforms.RandomChoice([1]),
        "probability": lambda: transforms.RandomApply([appending(1)], 1.5),
        "failing step": lambda: transforms.Compose([lambda values: {}[0]]),
    }
    return {name: outcome(lambda make=make: make()(np.array([0]))) for name, make in attempts.items()}
