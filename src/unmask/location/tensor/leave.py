"""The M-step's update of the leave term, which is constant along each row of the tensor."""

import numpy as np

from unmask.arrays import Floats
from unmask.compiled import kernel
from unmask.location.tensor.factors import FLOOR, Factors
from unmask.location.tensor.products import Indices, Rows


def fit_leave(
    f: Factors,
    weights: Rows,
    departures: Floats,
    sizes: Floats,
    regions: float,
    penalty: float,
    relaxation: float,
) -> tuple[float, Floats, Floats]:
    """Update the term's two factors. `departures` has a value for each entry of `weights`.

    Returns the sum of the relative changes, and weight * leave[n, i] summed by user and by region.
    """
    user_sums, region_sums = np.zeros(f.leave_user.shape[1]), np.zeros(len(sizes))
    totals = f.destination @ sizes @ f.origin, f.enter_region @ sizes @ f.enter_user
    given = f.leave_user, f.leave_region, *weights, departures, *totals, sizes, regions
    scratch = np.empty(len(departures)), np.empty((3, len(sizes)))
    change = _descend(*given, penalty, relaxation, *scratch, user_sums, region_sums)
    return change, user_sums, region_sums


@kernel
def _descend(
    by_user: Floats,
    by_region: Floats,
    starts: Indices,
    columns: Indices,
    weights: Floats,
    departures: Floats,
    shared: Floats,
    enter: Floats,
    sizes: Floats,
    regions: float,
    penalty: float,
    relaxation: float,
    residual: Floats,
    scratch: Floats,
    user_sums: Floats,
    region_sums: Floats,
) -> float:
    """One component at a time. `shared` and `enter` are the row totals of the other terms."""
    (rank, users), width = by_user.shape, by_region.shape[1]
    # Each entry's weighted error, as a mean over the destinations.
    for n in range(users):
        for e in range(starts[n], starts[n + 1]):
            i = columns[e]
            residual[e] = (departures[e] - weights[e] * (shared[i] + enter[n])) / regions
            user_sums[n] += residual[e]
            region_sums[i] += residual[e]
        for k in range(rank):
            # Most users stay at the floor of a component. They count as 0, and are skipped.
            if by_user[k, n] > FLOOR:
                for e in range(starts[n], starts[n + 1]):
                    residual[e] -= weights[e] * by_user[k, n] * by_region[k, columns[e]]
    penalty /= regions
    change = 0.0
    step, slope, curvature = scratch[0], scratch[1], scratch[2]
    for k in range(rank):
        v = by_region[k]
        for i in range(width):
            curvature[i] = penalty * sizes[i]
            slope[i] = -curvature[i] * v[i]
        for n in range(users):
            # The regions' last step reaches the residual only now: in a large fit the entries
            # outgrow the cache, and are read once for each component.
            earlier = by_user[k - 1, n]
            if k > 0 and earlier > FLOOR:
                for e in range(starts[n], starts[n + 1]):
                    residual[e] -= weights[e] * earlier * step[columns[e]]
            old, gain, size = by_user[k, n], 0.0, penalty
            for e in range(starts[n], starts[n + 1]):
                gain += residual[e] * v[columns[e]]
            if old <= FLOOR and gain <= FLOOR * penalty:
                continue
            for e in range(starts[n], starts[n + 1]):
                size += weights[e] * v[columns[e]] ** 2
            by_user[k, n] = new = max(FLOOR, old + relaxation * (gain - penalty * old) / size)
            change += abs(new - old) / old
            above = new * (new > FLOOR)
            for e in range(starts[n], starts[n + 1]):
                i, weight = columns[e], weights[e]
                residual[e] = rest = residual[e] - weight * (new - old) * v[i]
                slope[i] += rest * above
                curvature[i] += weight * above * above
        for i in range(width):
            old = v[i]
            v[i] = new = max(FLOOR, old + relaxation * slope[i] / curvature[i])
            step[i] = new - old
            change += sizes[i] * abs(new - old) / old
    for n in range(users):
        for e in range(starts[n], starts[n + 1]):
            residual[e] -= weights[e] * by_user[rank - 1, n] * step[columns[e]]
            user_sums[n] -= residual[e]
            region_sums[columns[e]] -= residual[e]
    return change
