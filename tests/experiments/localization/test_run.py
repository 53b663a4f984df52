"""The localization study on a small simulated city, from the trials to the claims."""

import pytest

from unmask.claims.claim import Absent
from unmask.experiments.localization import figures
from unmask.experiments.localization.claims import CLAIMS
from unmask.experiments.localization.config import Localization
from unmask.experiments.localization.run import (
    EARLIER,
    EMTF,
    gain_table,
    localization_table,
    locate_all,
)
from unmask.location.settings import Models
from unmask.location.study import fit_and_rank

KS = [1, 3]


@pytest.fixture(scope="module")
def results(trials):
    fits = fit_and_rank([*EARLIER, *EMTF, "visits"], trials[:1], Models(cycles=1, sweeps=10))
    return locate_all(trials, fits.profiles, Localization(repeats=1))


@pytest.fixture(scope="module")
def table(results):
    return localization_table(results, KS)


@pytest.fixture(scope="module")
def gains(results):
    return gain_table(results, KS)


def test_gains_are_the_differences_of_the_table(table, gains):
    table = table.set_index(["defence", "method", "k"])
    assert table.index.is_unique
    assert len(gains) == 3 * 7 * 3
    for row in gains.itertuples():
        k = 3 if row.measure == "top 3" else 1
        gap = table.loc[row.defence, row.method, k] - table.loc[row.defence, row.baseline, k]
        expected = -gap["error_km"] if row.measure == "error_km" else gap["hits"]
        assert row.gain == pytest.approx(expected)


def test_the_figure_draws_the_table(table):
    drawn = {
        x for axes in figures.localization(table).axes for it in axes.lines for x in it.get_xdata()
    }
    assert {*table.query("k == 1")["hits"], *table["error_km"]} <= drawn


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
@pytest.mark.parametrize(("gain", "verdict"), [(1, "holds"), (0, "inconclusive"), (-1, "fails")])
def test_each_claim_is_judged_by_its_intervals(gains, claim, gain, verdict):
    assert claim.rule(gains.assign(low=gain - 0.1, high=gain + 0.1)).verdict == verdict
    with pytest.raises(Absent):
        claim.rule(gains[:0])


def test_one_lost_case_counts_against_emtf(gains):
    lost = gains.eval("method == 'emtf-viterbi' and measure == 'error_km' and defence == 'hide'")
    assert CLAIMS[1].rule(gains.assign(low=1.0 - 3 * lost, high=2.0 - 3 * lost)).verdict == "partly"
