"""The examples of docs/extending.md do what that page says."""

import shutil


def test_the_new_method_attacks_the_new_city(finished):
    ranks = finished.table("ranks")["median_rank"]
    assert list(ranks.index) == ["random", "visits", "recent", "sticky.py"]
    assert max(ranks["recent"], ranks["sticky.py"]) < ranks["random"]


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


def test_the_template_runs_as_it_is_without_a_caption_and_under_a_long_tmpdir(project, tmp_path):
    notebooks = project.folder / "notebooks"
    shutil.copy(notebooks / "template.ipynb", notebooks / "ranks.ipynb")
    rule = "workflow/rules/ranks.smk"
    project.edit(rule, 'fits=product("fits")', 'trials=product("trials")')
    for kind in ("tables", "figures"):
        project.edit(rule, f'{kind}("ranks")', f'{kind}("known_locations")')
    (project.folder / "src/unmask/claims/ranks.py").unlink()
    (long := tmp_path / ("long" * 40)).mkdir()
    project.run(environment={"TMPDIR": str(long)})
    assert project.table("known_locations")["users"].sum() > 10
    project.run("--report", "snakemake.html")


def test_a_typo_in_a_claim_stops_the_run(project):
    project.edit("src/unmask/claims/ranks.py", '["median_rank"]', '["median_rnak"]')
    assert "'shortlist' cannot be judged" in project.run(fails=True)


def test_the_new_defence_withholds_the_night(finished):
    code = """
import unmask
options = {"defence": {"name": "night", "strength": 23}, "methods": ["visits", "sticky.py"]}
print(unmask.trace_risk("data/boston.csv", **options).verdict)
"""
    assert "nights removed (23 h)" in finished.python(code)


def test_the_new_attack_on_tables_is_scored_and_drawn(finished):
    code = """
from matplotlib.text import Text
from sklearn.datasets import load_iris
from unmask.figures.perturbation import guarantee_by_attack, known_records
from unmask.perturbation import Study, privacy_table

study = Study(perturbations=["random"], sigmas=[0.1], repeats=1, search_effort=0.01)
privacy = privacy_table(load_iris().data, study)
print(privacy.query("attack == 'ridge' and knowledge == '3d records'")["mean"].item())
for draw in (guarantee_by_attack, known_records):
    print("Ridge fit" in {text.get_text() for text in draw(privacy, "random").findobj(Text)})
"""
    guarantee, *drawn = finished.python(code).split()
    assert float(guarantee) < 0.1
    assert drawn == ["True", "True"]
