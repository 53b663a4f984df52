"""What drives the risk: the attack repeated with one part of the protocol changed at a time."""
