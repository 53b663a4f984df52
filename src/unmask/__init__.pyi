from . import risk as risk
from .errors import UnmaskError as UnmaskError
from .risk import TableRisk as TableRisk
from .risk import TraceRisk as TraceRisk
from .risk import table_risk as table_risk
from .risk import trace_risk as trace_risk
