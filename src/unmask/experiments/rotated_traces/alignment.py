"""Undo a rigid motion of the plane, given only other people's points."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage, optimize

from unmask.arrays import Floats
from unmask.perturbation.matrices import centred

# Lengths are in units of the root mean squared distance of the known points from their mean.
COARSE_BLUR, FINE_BLUR, REACH = 0.25, 0.05, 5
PIXELS = 256
# The share of the map that is spread evenly, so that a stray point cannot decide the fit.
BACKGROUND = 0.01
ANGLES = np.linspace(0, 2 * np.pi, 72, endpoint=False)
STARTS = 2
SAMPLE = 4000


def align_to_density(
    released: Floats, others: Floats, sigma: float, rng: np.random.Generator
) -> Floats:
    """`released` (points, 2), moved to where it is likeliest under the density of `others`.

    `sigma` is the deviation of the release's noise. For the release and for its mirror image, a
    scan of angles on a blurred map gives starts, and the angle and shift are refined from each.
    """
    middle = others.mean(axis=0)
    unit = float(np.sqrt(others.var(axis=0).sum() + 2 * sigma**2))
    coarse, fine = (
        _surprise((others - middle) / unit, blur, sigma / unit) for blur in (COARSE_BLUR, FINE_BLUR)
    )
    points = centred(released) / unit
    sample = rng.choice(points, min(SAMPLE, len(points)), replace=False)

    def refined(mirror: int, angle: float) -> tuple[float, ...]:
        start = np.array([angle, 0, 0])
        result = optimize.minimize(
            lambda motion: fine(_moved(sample, mirror, *motion)),
            start,
            method="Nelder-Mead",
            options={"initial_simplex": start + 0.1 * np.eye(4, 3), "xatol": 2e-3},
        )
        return mirror, *result.x

    motions = []
    for mirror in (1, -1):
        scan = np.array([coarse(_moved(sample, mirror, angle, 0, 0)) for angle in ANGLES])
        dips = np.flatnonzero(scan == ndimage.minimum_filter1d(scan, 3, mode="wrap"))
        motions += [refined(mirror, ANGLES[dip]) for dip in dips[scan[dips].argsort()[:STARTS]]]
    # A city is nearly symmetric once blurred, so the choice among motions takes every point.
    best = min(motions, key=lambda motion: fine(_moved(points, *motion)))
    return np.asarray(middle + unit * _moved(points, *best))


def _moved(points: Floats, mirror: float, angle: float, north: float, east: float) -> Floats:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.asarray((points * [1, mirror]) @ [[cos, sin], [-sin, cos]] + [north, east])


def _surprise(others: Floats, blur: float, sigma: float) -> Callable[[Floats], float]:
    """The mean negative log-density of some points, under a smoothed map of `others`."""
    pixel = 2 * REACH / PIXELS
    counts = np.histogramdd(others, bins=PIXELS, range=[(-REACH, REACH)] * 2)[0]
    density = ndimage.gaussian_filter(counts, np.hypot(blur, sigma) / pixel, mode="constant")
    logs = np.log(density + BACKGROUND * density.mean())

    def surprise(points: Floats) -> float:
        places = (points.T + REACH) / pixel - 0.5
        return -float(ndimage.map_coordinates(logs, places, order=1, mode="nearest").mean())

    return surprise
