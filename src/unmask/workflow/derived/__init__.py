"""Derived data that jobs share. Each module has `make(job)`; see `Job.product`."""
