"""The examples of docs/extending.md do what that page says."""


def test_the_new_method_attacks_the_new_city(finished):
    ranks = finished.table("ranks")["median_rank"]
    assert list(ranks.index) == ["random", "visits", "recent"]
    assert ranks["recent"] < ranks["random"]


def test_the_new_claim_is_judged(finished):
    claims = finished.table("claims")
    assert [claims.index.name, *claims] == ["id", "source", "claim", "measured", "verdict", "rule"]
    assert claims["verdict"].to_dict() == {"shortlist": "holds"}


def test_the_new_experiment_appears_in_the_report_unasked(finished):
    report = (finished.results / "report.html").read_text()
    for link in ("pages/ranks.html#figure-ranks", "tables/ranks.csv", "figures/ranks.pdf"):
        assert f'href="{link}"' in report
    page = (finished.results / "pages/ranks.html").read_text()
    for part in ("<h1>How long is the shortlist?", "<math", "In Boston, the best", "each method."):
        assert part in page
