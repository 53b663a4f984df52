"""What every attack yields: scores, in blocks."""

from abc import ABC, abstractmethod

from unmask.arrays import Floats, Ints


class Attack(ABC):
    """Scores for (released trace, user) pairs, asked for in blocks. Higher is more likely."""

    @property
    def by_trace(self) -> bool:
        """Whether a block should be a few traces with every user, and not the other way round."""
        return False

    @abstractmethod
    def scores(self, traces: Ints, users: slice) -> Floats:
        """(traces, users), on a log scale, for some rows of the release and a range of users."""
