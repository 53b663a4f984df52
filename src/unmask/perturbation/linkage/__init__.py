"""Who is found in a table, or in a release of it, by someone who knows some of their columns.

`classes` serves a table as it stands. For a release, start at `attacks`.
"""
