"""Train and test the three fields on Kumar and Hebert's photographs, and print the table of docs/benchmarks.md.

Needs the `train` extra (PyTorch). The penalties are chosen by cross-validation on the training set;
only the threshold is set on the test set.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage
from sklearn.metrics import average_precision_score

from trail_finder_plugin.core.imagery.contrast import OPPONENTS
from trail_finder_plugin.core.models.network import Layer, run_network
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.settings import FieldKind
from trail_finder_plugin.core.structures.colour import colour_features
from trail_finder_plugin.core.structures.histograms import multi_scale
from trail_finder_plugin.core.structures.learning import Example, choose_penalties, fit_field, predict

from .training.photographs import Labelled, learn_network, network_input

FALSE_POSITIVES_PER_IMAGE = 1.76
FOLDS = 3


def load(path: Path) -> Labelled:
    """Edgy and smooth structure both count as structure."""
    return Image.open(path).convert("RGB"), np.loadtxt(path.with_suffix(".txt")) > 0


def describe(photograph: Labelled, networks: Sequence[Sequence[Layer]]) -> dict[str, Example]:
    """The photograph under each set of features."""
    rgb = np.array(photograph[0], np.float32) / 255
    image, labels = rgb @ OPPONENTS.T, np.where(photograph[1], 1, -1)
    # A photograph has an up, which orthoimagery has not.
    colour = np.dstack([colour_features(image), np.indices(labels.shape)[0] / len(labels)])
    views = [
        run_network(layers, network_input(rgb[:, ::mirror]))[0][:, ::mirror]
        for layers in networks
        for mirror in (1, -1)
    ]
    features = {
        "paper": multi_scale(image[..., 0]),
        "colour": colour,
        "colour and network": np.dstack([colour, np.mean(views, 0)]),
    }
    return {name: Example(values, labels) for name, values in features.items()}


def pooled(probabilities: Sequence[np.ndarray], examples: Sequence[Example]) -> tuple[np.ndarray, ...]:
    """For every site: its probability, whether it is structure, and whether it is or touches structure."""
    structure = [example.labels > 0 for example in examples]
    beside = [ndimage.binary_dilation(mask, np.ones((3, 3))) for mask in structure]
    return tuple(np.concatenate(arrays, None) for arrays in (probabilities, structure, beside))


def average_precision(probabilities: Sequence[np.ndarray], examples: Sequence[Example]) -> float:
    """Steadier than one operating point, which a few unlabelled buildings in the training set would decide."""
    chances, structure, beside = pooled(probabilities, examples)
    return average_precision_score(structure[structure | ~beside], chances[structure | ~beside])


def operating_point(probabilities: Sequence[np.ndarray], examples: Sequence[Example]) -> tuple[float, float]:
    """The detection rate when false positives not beside a structure are as allowed, and the count of them all."""
    chances, structure, beside = pooled(probabilities, examples)
    detected = chances > np.sort(chances[~beside])[::-1][int(FALSE_POSITIVES_PER_IMAGE * len(examples))]
    return float(detected[structure].mean()), float(detected[~structure].sum() / len(examples))


def without_fold(items: list, fold: int) -> list:
    return [item for index, item in enumerate(items) if index % FOLDS != fold]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train/ and test/")
    parser.add_argument("--checkpoints", type=Path, default=Path("build/photograph-checkpoints"))
    arguments = parser.parse_args()
    data = arguments.data
    photographs = [load(path) for path in sorted(data.glob("train/*.jpg")) if not (data / "test" / path.name).exists()]
    networks = [
        learn_network(without_fold(photographs, fold), arguments.checkpoints / f"{fold}.pt") for fold in range(FOLDS)
    ]
    # A training photograph is described by the one network that never saw it.
    training = [describe(photograph, [networks[index % FOLDS]]) for index, photograph in enumerate(photographs)]
    testing = [describe(load(path), networks) for path in sorted(data.glob("test/*.jpg"))]

    print(f"{len(training)} to train, {len(testing)} to test. Detection rate (strict false positives per image):")
    print("| Features | Logistic | MRF | DRF |\n|---|---|---|---|")
    for name in training[0]:
        train, test = ([described[name] for described in part] for part in (training, testing))
        folds = [(without_fold(train, fold), train[fold::FOLDS]) for fold in range(FOLDS)]
        cells = []
        for kind in FieldKind:
            field = fit_field(train, kind, choose_penalties(folds, kind, average_precision, Progress()), Progress())
            cells.append("{:.1%} ({:.2f})".format(*operating_point([predict(field, it) for it in test], test)))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
