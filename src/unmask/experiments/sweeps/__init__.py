"""The attack repeated with one part of the protocol changed at a time."""
