"""The tables of the perturbation study: eleven from UCI, and some that scikit-learn bundles.

Light to import, since the Snakefile reads `DOWNLOADS`.
"""

from pathlib import PurePosixPath
from typing import NamedTuple

lazy import pandas as pd

from unmask.data.city import Download
from unmask.data.download import fetch

REPOSITORY = "https://archive.ics.uci.edu/ml/machine-learning-databases/"
LABEL = "target"


class Layout(NamedTuple):
    path: str
    sha256: str
    label: int = -1
    has_id: bool = False
    separator: str = ","
    names: str = ""


LAYOUTS = {
    "adult": Layout(
        "adult/adult.data",
        "5b00264637dbfec36bdeaab5676b0b309ff9eb788d63554ca0a249491c86603d",
        names="age workclass fnlwgt education education-num marital-status occupation relationship "
        "race sex capital-gain capital-loss hours-per-week native-country income",
    ),
    "breast-w": Layout(
        "breast-cancer-wisconsin/breast-cancer-wisconsin.data",
        "402c585309c399237740f635ef9919dc512cca12cbeb20de5e563a4593f22b64",
        has_id=True,
    ),
    "credit-a": Layout(
        "credit-screening/crx.data",
        "fff49bc186cbddb3ace7371d40d9fbbb3af4f126019c13ff3f562249b1454f4d",
    ),
    "credit-g": Layout(
        "statlog/german/german.data",
        "b21f3d81db8071257d5ff1deaeba1fd4303b62712e6fcc9715c7a86202cb5871",
        separator=r"\s+",
    ),
    "ecoli": Layout(
        "ecoli/ecoli.data",
        "008bd8fbb1d8b34040c3c8c4e987cac2a7ebf116e008b140cc6441be5261ba1d",
        has_id=True,
        separator=r"\s+",
    ),
    "hepatitis": Layout(
        "hepatitis/hepatitis.data",
        "9971f9d18abb4fc9dd6749eefb0f864b36fa7bdd59f54188c0b148a5c28214bc",
        label=0,
    ),
    "ionosphere": Layout(
        "ionosphere/ionosphere.data",
        "46d52186b84e20be52918adb93e8fb9926b34795ff7504c24350ae0616a04bbd",
    ),
    "iris": Layout(
        "iris/iris.data",
        "6f608b71a7317216319b4d27b4d9bc84e6abd734eda7872b71a458569e2656c0",
    ),
    "tic-tac-toe": Layout(
        "tic-tac-toe/tic-tac-toe.data",
        "a996a756484d0cf8cbad1680d823aadbfcff8ae2d78c450e6999362d580301c5",
    ),
    "votes": Layout(
        "voting-records/house-votes-84.data",
        "c87c14110a5ba91d4a1e313ec7392824458152bf071fa5f5452340488337936e",
        label=0,
    ),
    "wine": Layout(
        "wine/wine.data",
        "6be6b1203f3d51df0b553a70e57b8a723cd405683958204f96d23d7cd6aea659",
        label=0,
    ),
}
DOWNLOADS = {
    name: Download(
        file=PurePosixPath(layout.path).name, url=REPOSITORY + layout.path, sha256=layout.sha256
    )
    for name, layout in LAYOUTS.items()
}

# Each with the name of its loader in scikit-learn.
BUNDLED = {
    "bundled-iris": "load_iris",
    "bundled-wine": "load_wine",
    "bundled-wine-boolean": "load_wine",
    "bundled-cancer": "load_breast_cancer",
    "bundled-diabetes": "load_diabetes",
}
REGRESSION = "bundled-diabetes"
# Adult is for record linkage: the other experiments on tables would take too long on it.
SMALL = [name for name in DOWNLOADS if name != "adult"]
CLASSIFICATION = [name for name in (*DOWNLOADS, *BUNDLED) if name != REGRESSION]


def load_table(name: str) -> pd.DataFrame:
    """A table without its id, with the value to predict in the column `LABEL`."""
    return _bundled(name) if name in BUNDLED else _downloaded(name)


def _downloaded(name: str) -> pd.DataFrame:
    layout = LAYOUTS[name]
    frame = pd.read_csv(
        fetch(DOWNLOADS[name]),
        sep=layout.separator,
        header=None,
        na_values="?",
        skipinitialspace=True,
    )
    names = layout.names.split() or [f"column {position + 1}" for position in range(frame.shape[1])]
    names[layout.label] = LABEL
    return frame.set_axis(names, axis=1).iloc[:, int(layout.has_id) :]


def _bundled(name: str) -> pd.DataFrame:
    from sklearn import datasets

    bundle = getattr(datasets, BUNDLED[name])(as_frame=True)
    frame: pd.DataFrame = bundle.data
    if name.endswith("-boolean"):
        frame = frame > frame.median()
    return frame.assign(**{LABEL: bundle.target})
