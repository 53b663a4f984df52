"""Perturbed tables: mechanisms, attacks, and measures of privacy and utility.

Rows are records throughout. Names load on first use, since the Snakefile imports the protocol.
"""

lazy from unmask.perturbation.attacks.knowledge import Covariance, Distributions, Nothing, Records
lazy from unmask.perturbation.attacks.pairing import pair_records
lazy from unmask.perturbation.attacks.registry import ATTACKS
lazy from unmask.perturbation.attacks.snapping import snap
lazy from unmask.perturbation.coding import CodedTable, code_table
lazy from unmask.perturbation.guarantee import plain_guarantee, strict_guarantee
lazy from unmask.perturbation.mechanisms import (
    AdditiveNoise,
    GeometricPerturbation,
    RandomProjection,
)
lazy from unmask.perturbation.privacy import privacy_table
lazy from unmask.perturbation.protocol import Study
lazy from unmask.perturbation.summary import summary_table
lazy from unmask.perturbation.utility import utility_table

__all__ = [
    "ATTACKS",
    "AdditiveNoise",
    "CodedTable",
    "Covariance",
    "Distributions",
    "GeometricPerturbation",
    "Nothing",
    "RandomProjection",
    "Records",
    "Study",
    "code_table",
    "pair_records",
    "plain_guarantee",
    "privacy_table",
    "snap",
    "strict_guarantee",
    "summary_table",
    "utility_table",
]
