from .errors import UnmaskError as UnmaskError
from .risk.trace_result import TraceRisk as TraceRisk
from .risk.traces import trace_risk as trace_risk
