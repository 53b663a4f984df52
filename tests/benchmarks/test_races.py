"""The benchmark's peers agree with us, and its checks notice when they do not. Nothing is timed."""

import numpy as np
import pytest

from benchmarks import emtf
from benchmarks.inputs import City
from unmask.location.tensor.mstep import maximise

SMALL = City(users=150, side=8)


@pytest.mark.parametrize("setup", [emtf.estep_viterbi, emtf.estep_ffbs, emtf.score])
def test_outputs_agree_but_not_once_shuffled(setup):
    race = setup(SMALL)
    ours, theirs = race.ours(), race.theirs()
    race.agree(ours, theirs)
    with pytest.raises(AssertionError):
        race.agree(ours, np.roll(theirs, 1, axis=0))


def test_the_peer_s_fit_agrees_but_an_unfinished_one_does_not():
    race = emtf.fit(SMALL, "emtf-viterbi")
    ours = race.ours()
    race.agree(ours, race.theirs())
    with pytest.raises(AssertionError):
        race.agree(ours, ours.history()[0])


def test_our_m_step_descends_as_far_as_the_peer_but_one_sweep_does_not(monkeypatch):
    race = emtf.mstep(SMALL)
    theirs = race.theirs()
    race.agree(race.ours(), theirs)
    hasty = SMALL.models.but(sweeps=1)
    monkeypatch.setattr(emtf, "maximise", lambda start, counts, _: maximise(start, counts, hasty))
    with pytest.raises(AssertionError):
        race.agree(race.ours(), theirs)
