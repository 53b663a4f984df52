"""`publish` and `check_published`, through Snakemake."""

import shutil


def test_another_config_is_refused_before_anything_runs(finished):
    output = finished.run("publish", fails=True)
    assert "Only a run of config/nyc.yaml" in output
    assert "Traceback" not in output
    assert not (finished.folder / "results/published").exists()


def test_a_published_run_reproduces_until_it_drifts(project):
    published = project.folder / "results/published"
    shutil.copy(project.folder / "config/boston.yaml", project.folder / "config/nyc.yaml")
    project.run("publish")
    assert {path.relative_to(published).as_posix() for path in published.rglob("*.*")} == {
        "figures/ranks.png",
        "notebooks/ranks.ipynb",
        "provenance.json",
        "tables/claims.csv",
        "tables/ranks.csv",
    }
    assert "were reproduced" in project.run("check_published")

    project.edit("results/published/tables/ranks.csv", "visits,", "visits,1")
    assert "NOT reproduced: ranks" in project.run()
    assert "NOT reproduced: ranks" in (project.results / "report.html").read_text()
    assert "make publish" in project.run("check_published", fails=True)
