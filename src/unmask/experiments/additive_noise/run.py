"""Experiments with additive noise: reconstruction, and classifiers learnt from noisy records."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.preprocessing import MinMaxScaler
from sklearn.tree import DecisionTreeClassifier

from unmask.arrays import Floats, Ints
from unmask.perturbation.folds import margin_of, split
from unmask.perturbation.matrices import as_matrix, single
from unmask.perturbation.mechanisms import NOISES, AdditiveNoise, Noise
from unmask.perturbation.reconstruction import (
    CENTRES,
    bayes_updates,
    bin_of,
    histograms,
    reassign,
    reconstruct,
    reconstruct_all,
)
from unmask.seeding import stream

EXAMPLE_RECORDS = 5000
EXAMPLE_LEVEL = 1.0
EXAMPLE_DRAWS = 20
CHECKPOINTS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000]


def reconstruction_tables(seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Simulated columns with two humps: the densities of one, and the errors of all by step.

    The error is the total variation distance from the original's histogram.
    """
    rng = stream(seed, "reconstruction")
    shape = EXAMPLE_RECORDS, EXAMPLE_DRAWS
    humps = np.where(rng.random(shape) < 0.6, rng.beta(5, 13, shape), rng.beta(14, 5, shape))
    values = MinMaxScaler().fit_transform(humps)
    truth, densities, errors = histograms(values), [], []
    for noise in NOISES:
        noisy = AdditiveNoise(EXAMPLE_LEVEL, noise, rng).fit_transform(values)
        shares, steps = reconstruct(noisy, noise, EXAMPLE_LEVEL)
        heights, edges = np.histogram(noisy[:, 0], 40, density=True)
        curves = {
            "original": (CENTRES, truth[0] / CENTRES[1]),
            "noisy": ((edges[1:] + edges[:-1]) / 2, heights),
            "reconstructed": (CENTRES, shares[0] / CENTRES[1]),
        }
        for name, (value, density) in curves.items():
            densities.append(
                pd.DataFrame({"noise": noise, "curve": name, "value": value, "density": density})
            )
        path = enumerate(islice(bayes_updates(noisy, noise, EXAMPLE_LEVEL), CHECKPOINTS[-1] + 1))
        estimates = [("noisy", 0.0, histograms(noisy)), ("stopped", np.median(steps), shares)]
        estimates += [("fixed", step, each) for step, each in path if step in CHECKPOINTS]
        for name, step, estimate in estimates:
            error = np.abs(estimate - truth).sum(axis=1) / 2
            spread = *np.quantile(error, [0.1, 0.9]), error.std(ddof=1) / len(error) ** 0.5
            errors.append((noise, name, step, error.mean(), *spread, len(error)))
    columns = ["noise", "estimate", "steps", "error", "low", "high", "error_se", "repeats"]
    return pd.concat(densities, ignore_index=True), pd.DataFrame(errors, columns=columns)


def additive_table(
    values: Floats, classes: Ints, levels: Sequence[float], folds: int, seed: int
) -> pd.DataFrame:
    """Accuracy on original test records, by the training records that the model learnt from."""
    matrix, rows = as_matrix(values), []
    for number, fold in enumerate(split(classes, folds, seed)):
        scaled = MinMaxScaler().fit(matrix[fold.train]).transform(matrix)
        train, test = scaled[fold.train], scaled[fold.test]
        labels, answers = classes[fold.train], classes[fold.test]
        original = dict(_accuracies(train, labels, test, answers))
        for noise, level in product(NOISES, levels):
            rng = stream(seed, "additive", number, noise, float(level))
            noisy = AdditiveNoise(level, noise, rng).fit_transform(train)
            unreconstructed = dict(_accuracies(noisy, labels, test, answers))
            for model, accuracy in _accuracies(noisy, labels, test, answers, (noise, level)):
                rows.append((noise, level, model, "original", original[model]))
                rows.append((noise, level, model, "unreconstructed", unreconstructed[model]))
                rows.append((noise, level, model, "reconstructed", accuracy))
    key = ["noise", "level", "model", "training"]
    scores = pd.DataFrame(rows, columns=[*key, "accuracy"]).groupby(key, sort=False)["accuracy"]
    mean, margin = scores.mean(), margin_of(scores)
    return mean.to_frame().assign(low=mean - margin, high=mean + margin).reset_index()


def _accuracies(
    train: Floats,
    labels: Ints,
    test: Floats,
    answers: Ints,
    undo: tuple[Noise, float] | None = None,
) -> Iterator[tuple[str, float]]:
    """Of both models, after reconstructing each class's columns if there is noise to `undo`."""
    classes, sizes = np.unique(labels, return_counts=True)
    groups = [train[labels == label] for label in classes]
    if undo:
        by_class, train = np.split(reconstruct_all(groups, *undo)[0], len(groups)), train.copy()
        for label, group, shares in zip(classes, groups, by_class, strict=True):
            train[labels == label] = reassign(group, shares)
    else:
        by_class = list(map(histograms, groups))
    evidence = []
    for shares, size in zip(by_class, sizes, strict=True):
        smoothed = np.log((shares * size + 0.5) / (size + 0.5 * len(CENTRES)))
        evidence.append(np.log(size) + smoothed[np.arange(len(shares)), bin_of(test)].sum(axis=1))
    yield "naive-bayes", float(np.mean(classes[np.argmax(evidence, axis=0)] == answers))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        tree = DecisionTreeClassifier(min_samples_leaf=5, random_state=0)
        tree.fit(single(train), labels, check_input=False)
        guesses = tree.predict(single(test), check_input=False)
    yield "tree", float(np.mean(guesses == answers))
