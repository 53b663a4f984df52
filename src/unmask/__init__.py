"""Measure how much anonymised location traces and perturbed tables give away."""

from unmask.errors import UnmaskError
lazy from unmask.audit.protect.result import Protection
lazy from unmask.audit.protect.search import protect
lazy from unmask.audit.table.assess import table_risk
lazy from unmask.audit.table.result import TableRisk
lazy from unmask.audit.traces.assess import trace_risk
lazy from unmask.audit.traces.result import TraceRisk

__all__ = [
    "Protection",
    "TableRisk",
    "TraceRisk",
    "UnmaskError",
    "protect",
    "table_risk",
    "trace_risk",
]
