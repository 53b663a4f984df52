"""From text to what it means: numbers, ids, times, quantities and gaps."""
