"""From bytes to rows: archives, delimited text and workbooks."""
