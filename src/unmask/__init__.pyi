from .errors import UnmaskError as UnmaskError
from .risk.table import table_risk as table_risk
from .risk.table_result import TableRisk as TableRisk
from .risk.trace_result import TraceRisk as TraceRisk
from .risk.traces import trace_risk as trace_risk
