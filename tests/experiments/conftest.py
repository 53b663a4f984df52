import pytest


@pytest.fixture(scope="session")
def verdicts():
    """A claim's verdicts when all its intervals lie far above, across and far below anything."""

    def verdicts(claim, tables):
        def moved(table, low, high):
            ends = {name: low for name in table if name.endswith("low")}
            return table.assign(**ends, **{name: high for name in table if name.endswith("high")})

        return [
            claim.rule(*(moved(tables[name], *ends) for name in claim.tables)).verdict
            for ends in [(2, 3), (-3, 3), (-3, -2)]
        ]

    return verdicts
