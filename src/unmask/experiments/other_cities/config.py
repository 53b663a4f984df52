"""The other data on which the headline experiment is repeated."""

from pydantic import Field

from unmask.experiments.linkage.config import FOURSQUARE_TEST, FOURSQUARE_TRAIN
from unmask.geography import ValidBox
from unmask.location.settings import Repeats
from unmask.settings import Settings

FOURSQUARE_FILES = FOURSQUARE_TRAIN, FOURSQUARE_TEST


class OtherCities(Settings):
    foursquare: bool = False
    parts: dict[str, ValidBox] = Field({})
    repeats: Repeats = 5
