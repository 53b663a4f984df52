"""Settings of the linkage study, and the published splits that it downloads."""

from pydantic import Field

from unmask.data.city import Download
from unmask.settings import Settings

GITHUB = "https://raw.githubusercontent.com"
MARC = f"{GITHUB}/bigdata-ufsc/petry-2020-marc/27a844a0490525d582581d3c5885c51fb60f56e0/data"
TRAJGAN = f"{GITHUB}/GeoDS/LSTM-TrajGAN/c66e1fef1a169b2c21ab22287bae3d3f06932990"

FOURSQUARE_TRAIN = Download(
    file="marc-foursquare-train.csv",
    url=f"{MARC}/foursquare_nyc/geo_only_train.csv",
    sha256="7fc287cc3b9b4fa90d450b5b32e246c45560dbc9541786635fe31106f2bf7c52",
)
FOURSQUARE_TEST = Download(
    file="marc-foursquare-test.csv",
    url=f"{MARC}/foursquare_nyc/geo_only_test.csv",
    sha256="04000d470e778349f80ae10140dc8181b2d480164cc512d4f289c37d1c30d085",
)
GOWALLA_TRAIN = Download(
    file="marc-gowalla-train.csv",
    url=f"{MARC}/gowalla/geo_only_train.csv",
    sha256="96534560817e5f25859c10acd9105f884def24b956d38a6b6745e5fe741815b1",
)
GOWALLA_TEST = Download(
    file="marc-gowalla-test.csv",
    url=f"{MARC}/gowalla/geo_only_test.csv",
    sha256="978d611c02facdf61538325ee93edfa1962ba2c7e4b11410a8bd37742518b4b1",
)
TRAJGAN_TRAIN = Download(
    file="trajgan-train.csv",
    url=f"{TRAJGAN}/data/train_latlon.csv",
    sha256="c7af0ec076f269da7ed0bc912585b5803b3966fa1288eb2d9b0c839b001a2e7b",
)
TRAJGAN_RELEASE = Download(
    file="trajgan-release.csv",
    url=f"{TRAJGAN}/results/traj_final.csv",
    sha256="b2338590e9fc3f0c5353e8ac7ee2ec8b8073ab6863d74f62d6f7d262521d51ff",
)

SPLITS = {
    "marc-foursquare": (FOURSQUARE_TRAIN, FOURSQUARE_TEST),
    "marc-gowalla": (GOWALLA_TRAIN, GOWALLA_TEST),
    "trajgan": (TRAJGAN_TRAIN, TRAJGAN_RELEASE),
}
"""What the attacker knows, and the release."""


class Linkage(Settings):
    min_rows: int = Field(20, ge=2)
    """`history` is run on the people who have this many check-ins."""
    repeats: int = Field(3, ge=1)
    published_splits: bool = False

    @property
    def downloads(self) -> list[Download]:
        return [file for pair in SPLITS.values() for file in pair] if self.published_splits else []
