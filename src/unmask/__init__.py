"""Measure how much anonymised location traces and perturbed tables give away."""

from unmask.errors import UnmaskError
lazy from unmask.audit.table.assess import table_risk
lazy from unmask.audit.table.result import TableRisk
lazy from unmask.audit.traces.assess import trace_risk
lazy from unmask.audit.traces.result import TraceRisk

__all__ = ["TableRisk", "TraceRisk", "UnmaskError", "table_risk", "trace_risk"]
