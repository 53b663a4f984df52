import numpy as np
import pytest

from unmask.location.traces import Key, Traces
from unmask.seeding import stream


@pytest.fixture(
    params=[(40.7, -74.0), (-16.8, 179.99), (78.2, 15.6)], ids=["nyc", "fiji", "arctic"]
)
def release(request):
    """Thirty people with two traces each, among forty venues, over three days."""
    rng = stream(0)
    venues = request.param + rng.normal(0, 0.02, (40, 2))
    venues[:, 1] = (venues[:, 1] + 180) % 360 - 180
    lengths = rng.integers(0, 30, 60)
    place = (40 * rng.random(lengths.sum()) ** 3).astype(int)
    times = np.concatenate([np.sort(rng.integers(0, 3 * 86_400, n)) for n in lengths])
    return Traces(np.r_[0, lengths.cumsum()], venues[place], times, place, {"kind": place % 5})


@pytest.fixture
def key():
    return Key(np.arange(60) % 30, 30)
