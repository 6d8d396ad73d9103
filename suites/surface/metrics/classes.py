"""Metrics of classifiers."""

import numpy as np
from mindspore import train
from scoring import fed, labels, trial, uniform

from mscompat import case
from observing import outcome


def scored(classes):
    """Two batches of unequal size: scores for each class, and the true classes."""
    return [(uniform(rows, rows, classes), labels(rows + 1, classes, rows)) for rows in (12, 7)]


THREE, SEVEN = scored(3), scored(7)
BINARY = [(uniform(rows, rows), labels(rows, 2, rows)) for rows in (9, 6)]
MULTILABEL = [(labels(rows, 2, rows, 2), labels(rows + 1, 2, rows, 2)) for rows in (9, 6)]
CHANNELS = [(labels(rows, 2, rows, 3, 8), labels(rows + 1, 2, rows, 3, 8)) for rows in (3, 2)]
RATES = [
    "tnr",
    "ppv",
    "npv",
    "fnr",
    "fpr",
    "fdr",
    "for",
    "pt",
    "ts",
    "acc",
    "ba",
    "f1",
    "mcc",
    "fm",
    "bm",
    "mk",
]

CLASSIFYING = {
    "Accuracy": lambda: trial(train.Accuracy, THREE, {}, bad={"eval_type": "regression"}),
    "Accuracy-multilabel": lambda: trial(train.Accuracy, MULTILABEL, {"eval_type": "multilabel"}),
    "ConfusionMatrix": lambda: trial(
        train.ConfusionMatrix,
        THREE,
        {"num_classes": 3},
        *({"normalize": over} for over in ("target", "prediction", "all")),
        bad={"num_classes": 2},
    ),
    "ConfusionMatrix-binary": lambda: trial(
        train.ConfusionMatrix, BINARY, {"num_classes": 2}, {"threshold": 0.3}, bad={"threshold": 1}
    ),
    "ConfusionMatrixMetric": lambda: trial(
        train.ConfusionMatrixMetric,
        CHANNELS,
        {},
        {"skip_channel": False},
        {"calculation_method": True},
        {"calculation_method": True, "decrease": "sum"},
        *({"metric_name": name} for name in RATES),
        bad={"metric_name": "luck"},
    ),
    "F1": lambda: trial(train.F1, THREE, {}),
    "Fbeta": lambda: trial(train.Fbeta, THREE, {"beta": 2}, {"beta": 0.5}, bad={"beta": 0}),
    "Perplexity": lambda: trial(train.Perplexity, THREE, {}, {"ignore_label": 1}, bad={"ignore_label": 1.0}),
    "Precision": lambda: trial(train.Precision, THREE, {}, bad={"eval_type": "multilabel"}),
    "Precision-multilabel": lambda: trial(train.Precision, MULTILABEL, {"eval_type": "multilabel"}),
    "ROC": lambda: trial(train.ROC, BINARY, {}, {"pos_label": 0}, bad={"class_num": 2}),
    "Recall": lambda: trial(train.Recall, THREE, {}, bad={"eval_type": None}),
    "Recall-multilabel": lambda: trial(train.Recall, MULTILABEL, {"eval_type": "multilabel"}),
    "Top1CategoricalAccuracy": lambda: trial(train.Top1CategoricalAccuracy, SEVEN, {}),
    "Top5CategoricalAccuracy": lambda: trial(train.Top5CategoricalAccuracy, SEVEN, {}),
    "TopKCategoricalAccuracy": lambda: trial(
        train.TopKCategoricalAccuracy, SEVEN, {"k": 3}, {"k": 7}, bad={"k": 8}
    ),
}


@case(each=CLASSIFYING)
def classifying(observe):
    return observe()


@case(
    each={"F1": lambda: train.F1(), "Precision": lambda: train.Precision(), "Recall": lambda: train.Recall()}
)
def averaged_over_classes(make):
    one_hot = [(scores, np.eye(3, dtype=np.int32)[truth]) for scores, truth in THREE]
    return {
        "average": fed(make(), THREE).eval(average=True),
        "one-hot labels": fed(make(), one_hot).eval(),
        "a class never met": fed(make(), [(np.eye(3)[[0, 1, 1]], np.array([0, 0, 1]))]).eval(),
        "label out of range": outcome(lambda: make()(uniform(0, 2, 3), np.array([0, 3]))),
        "class count changes": outcome(lambda: fed(make(), [THREE[0], SEVEN[0]]).eval()),
    }


@case
def area_under_the_curve():
    false_rate, true_rate, _ = train.ROC()(*BINARY[0])
    x, y = uniform(1, 5), uniform(2, 5)
    return {
        "of a ROC": train.auc(false_rate, true_rate),
        "falling": train.auc(false_rate[::-1], true_rate[::-1]),
        "reordered": train.auc(x, y, reorder=True),
        "half precision": train.auc(x.astype(np.float16), y.astype(np.float16), reorder=True),
        "curves of three classes": train.ROC(class_num=3)(uniform(3, 3, 3), np.array([2, 0, 1])),
        "more rows than classes": outcome(lambda: train.ROC(class_num=3)(*THREE[0])),
        "unordered": outcome(lambda: train.auc(x, y)),
        "lists": outcome(lambda: train.auc([0, 1], [0, 1])),
    }


@case
def chosen_by_name():
    return {
        "names": train.names(),
        "kinds": [type(train.get_metric_fn(name)) for name in ("acc", "F1", "mae", "top_5_accuracy")],
        "with an argument": train.get_metric_fn("topk", k=2)(*SEVEN[0]),
        "unknown": outcome(lambda: train.get_metric_fn("f1")),
    }
