"""The share of people found, with Wilson's 95% interval. Light to import."""

from unmask.arrays import Floats

Z = 1.959964


def share_found(hits: Floats) -> dict[str, float]:
    """Keys accuracy, low and high. A hit between 0 and 1 only makes the interval cautious."""
    share, pull = float(hits.mean()), Z**2 / len(hits)
    centre = (share + pull / 2) / (1 + pull)
    margin = (pull * share * (1 - share) + pull**2 / 4) ** 0.5 / (1 + pull)
    low, high = max(0.0, min(share, centre - margin)), min(1.0, max(share, centre + margin))
    return {"accuracy": share, "low": low, "high": high}
