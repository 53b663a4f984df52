from .table import table_risk as table_risk
from .table_result import TableRisk as TableRisk
from .trace_result import TraceRisk as TraceRisk
from .traces import trace_risk as trace_risk
