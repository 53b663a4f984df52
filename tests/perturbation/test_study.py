import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from unmask.errors import UnmaskError
from unmask.experiments.table_privacy.config import Perturbation
from unmask.experiments.table_privacy.run import draw_rotations, rotation_table, translation_table
from unmask.experiments.table_utility.run import lemma_bound, projection_table
from unmask.figures import perturbation as figures
from unmask.perturbation import ATTACKS, Nothing, Study, privacy_table, summary_table, utility_table
from unmask.perturbation.attacks.registry import Attack
from unmask.perturbation.folds import split
from unmask.perturbation.privacy import KEY
from unmask.workflow.derived.tables import coded

STUDY = Study(
    perturbations=["random", "optimised"], sigmas=[0, 0.1, 0.3], repeats=2, candidates=3, folds=3
)


@pytest.fixture(scope="module")
def privacy(iris):
    return privacy_table(iris.values, STUDY, columns=iris.columns)


@pytest.fixture(scope="module")
def utility(iris):
    return utility_table(iris.values, iris.target, STUDY)


def test_privacy_table(privacy, iris):
    table = privacy.set_index(KEY).sort_index()
    assert table.index.is_unique
    assert (table["minimum"] <= table[["mean", "plain_minimum"]].min(axis=1) + 1e-12).all()
    assert set(table["exposed"]) <= set(iris.columns)
    assert table.loc["optimised", 0, "distance", "3d records"]["exact"] == 1
    for sigma in (0.1, 0.3):
        only_noise = np.sqrt((1 - (1 + sigma**2) ** -0.5) / 2)
        left = table.loc["optimised", sigma, "pca", "exact covariance"]["mean"]
        assert left == pytest.approx(only_noise, rel=0.15)


def test_neither_threads_nor_splitting_the_work_change_a_result(privacy, utility, iris):
    rotations = draw_rotations(iris.values, STUDY, 0).matrices
    part = privacy_table(iris.values, STUDY, 0, iris.columns, ["marginals", "naive"], rotations, 2)
    whole = privacy.set_index(KEY).loc[part.set_index(KEY).index].reset_index()
    pd.testing.assert_frame_equal(part, whole)
    pd.testing.assert_frame_equal(
        utility_table(iris.values, iris.target, STUDY, threads=2), utility
    )


def test_original_score_is_scikit_learns(utility, iris):
    model = make_pipeline(StandardScaler(), KNeighborsClassifier())
    expected = cross_val_score(model, iris.values, iris.target, cv=split(iris.target, 3, 0)).mean()
    assert utility.query("model == 'knn'")["original"].tolist() == pytest.approx([expected] * 5)


@pytest.mark.parametrize("name", ["bundled-wine", "bundled-diabetes"])
def test_only_the_tree_notices_a_rotation(name):
    table = coded(name)
    scores = utility_table(table.values, table.target, STUDY.but(sigmas=[0]))
    changed = scores[(scores["original"] - scores["perturbed"]).abs() > 1e-9]
    assert set(changed["model"]) == {"tree"}


def test_summary_takes_the_strongest_attack_that_the_knowledge_allows(privacy, utility):
    summary = summary_table(privacy, utility, "optimised").query("sigma == 0.1").set_index("level")
    rows = privacy.query("perturbation == 'optimised' and sigma == 0.1").groupby("attack")[
        "minimum"
    ]
    assert summary["minimum"]["nothing"] == rows.min()[["naive", "spectral"]].min()
    assert summary["minimum"]["covariance"] == rows.min()[["ica", "marginals", "pca"]].min()
    assert summary["attack"]["records"] in ("procrustes", "distance")


def test_figures_draw_the_tables_values(privacy, utility):
    summary = summary_table(privacy, utility, "optimised")
    axes = figures.privacy_against_utility(summary).axes[0]
    drawn = {line.get_label().split(":")[0]: list(line.get_ydata()) for line in axes.lines}
    assert drawn["Knows some records"] == summary.query("level == 'records'")["minimum"].tolist()


def test_a_registered_attack_reaches_tables_and_figures(monkeypatch, iris, utility):
    oracle = Attack(Nothing, lambda released, known, rng: iris.values, "Peeking")
    monkeypatch.setitem(ATTACKS, "peek", oracle)
    privacy = privacy_table(iris.values, STUDY.but(sigmas=[0.1], search_effort=0.01))
    assert set(summary_table(privacy, utility, "optimised")["attack"]) == {"peek"}
    axes = figures.guarantee_by_attack(privacy, "optimised").axes[0]
    assert "Peeking" in [label.get_text() for label in axes.get_yticklabels()]


def test_naive_error_has_its_closed_form(wine):
    table = translation_table([wine.values], 0).pivot_table("error", "distance", "release")
    squares = 2 * table.index.to_numpy() ** 2
    assert table["RX"].to_numpy() == pytest.approx(np.sqrt(squares), rel=0.1)
    assert table["RX + T"].to_numpy() == pytest.approx(np.sqrt(squares + 1), rel=0.1)


def test_rotations_are_scored_as_in_the_privacy_table(privacy, iris):
    table = rotation_table(iris.values, draw_rotations(iris.values, STUDY, 0), 0)
    strict = table.query("attack == 'naive'").set_index("perturbation")["strict"]
    expected = privacy.query("attack == 'naive' and sigma == 0").set_index("perturbation")[
        "minimum"
    ]
    assert strict[expected.index].tolist() == pytest.approx(expected.tolist())


def test_lemma_bound():
    # With s = 3/4 the lemma asks for k = 4 ln(n) / (9/64), and distances shrink by at most half.
    assert lemma_bound(np.exp(9), 256) == pytest.approx(0.5)
    assert np.isnan(lemma_bound(100, 110))


def test_a_projection_hides_only_what_it_drops(wine):
    table = projection_table(wine.values, wine.target, 3, 0).set_index("k")
    assert table["regression_mean"].is_monotonic_decreasing
    assert table["distance_mean"][13] == pytest.approx(0, abs=1e-5)


def test_a_column_that_the_known_records_do_not_span_stays_hidden(skewed):
    rare = np.column_stack([skewed, np.arange(len(skewed)) == 0])
    whole = projection_table(rare, np.arange(len(rare)) % 2, 2, 0).iloc[-1]
    assert whole["spanned"] == 5
    assert whole["regression_mean"] > 0.05


def test_columns_may_be_named_by_a_frames_index(skewed):
    frame = pd.DataFrame(skewed, columns=list("abcde"))
    table = privacy_table(frame, STUDY.but(perturbations=["random"]), 0, frame.columns, ["naive"])
    assert set(table["exposed"]) <= set("abcde")


def test_refusals(skewed):
    with pytest.raises(UnmaskError, match="5 rows are too few"):
        privacy_table(skewed[:30].T)
    with pytest.raises(UnmaskError, match="Column 6 is constant"):
        privacy_table(np.column_stack([skewed, np.ones(len(skewed))]))
    with pytest.raises(UnmaskError, match="classes are too small"):
        utility_table(skewed, np.arange(len(skewed)) == 0)
    with pytest.raises(UnmaskError, match="no table 'pima'"):
        Perturbation.checked({"datasets": ["pima"]})
    with pytest.raises(UnmaskError, match="sigmas must hold 0"):
        Perturbation.checked({"sigmas": [0.1]})


def test_settings_load_without_numpy():
    code = "import sys, unmask.perturbation.protocol; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
