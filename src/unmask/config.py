"""The config of a run: each section is defined beside the code that it steers."""

import re
from pathlib import Path
from typing import Self

import yaml
from pydantic import Field, field_validator

from unmask.data.city import City
from unmask.experiments.defences.config import DefenceSweep
from unmask.experiments.linkage.config import Linkage
from unmask.experiments.localization.config import Localization
from unmask.experiments.other_cities.config import OtherCities
from unmask.experiments.record_linkage.config import RecordLinkage
from unmask.experiments.rotated_traces.config import RotatedTraces
from unmask.experiments.sensitivity.config import Sensitivity
from unmask.experiments.sweeps.config import RiskSweep
from unmask.experiments.table_privacy.config import Perturbation
from unmask.geography import ValidBox
from unmask.location.profiles import METHODS, Methods
from unmask.location.settings import Models, Protocol
from unmask.settings import Settings

RESERVED_RUNS = ("published", "bench")


class Config(Settings):
    run: str
    seed: int = Field(0, ge=0)
    city: City
    protocol: Protocol = Protocol()
    methods: Methods = Field(default_factory=lambda: list(METHODS))
    models: Models = Models()
    coarse_box: ValidBox | None = None
    other_cities: OtherCities = OtherCities()
    sensitivity: Sensitivity = Sensitivity()
    risk: RiskSweep = RiskSweep()
    linkage: Linkage = Linkage()
    localization: Localization = Localization()
    defences: DefenceSweep = DefenceSweep()
    joined: RotatedTraces = RotatedTraces()
    perturbation: Perturbation = Perturbation()
    record_linkage: RecordLinkage = RecordLinkage()

    @classmethod
    def from_file(cls, path: str | Path) -> Self:
        return cls.checked(yaml.safe_load(Path(path).read_text("utf-8")))

    @field_validator("run")
    @classmethod
    def _own_folder(cls, run: str) -> str:
        # Lower case only, since "NYC" and "nyc" are one folder on many file systems.
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", run):
            raise ValueError("names a folder; use lower-case letters, digits, '-' and '_'")
        if run in RESERVED_RUNS:
            raise ValueError(f"results/{run} is reserved; choose another name")
        return run
