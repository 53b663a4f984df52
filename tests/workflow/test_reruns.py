"""What runs again after a change, and what never does."""

import os
import re

import pytest

TABLE = "results/boston/tables/ranks.csv"
METHOD = "src/unmask/location/profiles/recent.py"


def test_a_second_run_does_nothing(project):
    before = project.stamps("results", "data")
    assert "Nothing to be done" in project.run()
    assert project.stamps("results", "data") == before


def test_a_parameter_reruns_its_users_and_gives_new_numbers(project):
    before = project.table("ranks")
    project.edit("config/boston.yaml", "grid: 8", "grid: 2")
    rules = project.rules_run(TABLE)
    assert {"delete_locations", "fit_methods", "rank_users"} <= rules
    assert "cut_checkins" not in rules
    assert project.table("ranks").loc["visits"].item() > before.loc["visits"].item()


def test_an_edited_notebook_runs_again_alone(project):
    before = project.table("ranks")
    project.edit("notebooks/ranks.ipynb", "method: np.median", "method: 2 * np.median")
    # As `cp -p`, rsync and unzip leave an edited copy.
    os.utime(project.folder / "notebooks/ranks.ipynb", (0, 0))
    assert project.rules_run(TABLE) == {"rank_users"}
    assert project.table("ranks").to_numpy() == pytest.approx(2 * before.to_numpy())


def test_an_edited_kernel_gives_new_numbers_in_spite_of_its_cache(project):
    before = project.table("ranks")["median_rank"]
    assert list((project.folder / METHOD).parent.glob("__pycache__/recent.*.nbi"))
    # Of the same length, and adding nothing: every user gets the same profile.
    project.edit(METHOD, "+= 1.2**slot", "+= 0.0 *slot")
    rules = project.rules_run(TABLE)
    assert {"fit_methods", "rank_users"} <= rules
    assert "cut_checkins" not in rules
    after = project.table("ranks")["median_rank"]
    assert before["recent"] < after["recent"] == after["random"]
    assert after["visits"] == before["visits"]


def test_a_new_method_leaves_the_fits_of_the_others_alone(project):
    entry = '    "recent": Method("recent:fit"),\n'
    twin = entry.replace('"recent"', '"twin"')
    project.edit("src/unmask/location/profiles/__init__.py", entry, entry + twin)
    project.edit("config/boston.yaml", "recent,", "recent, twin,")
    project.edit("sticky.py", "STAY = 0.3", "STAY = 0.4")
    fitted = re.findall(r"wildcards: method=(\S+)", project.run(TABLE, "--dry-run"))
    assert set(fitted) == {"twin", "sticky.py"}


@pytest.mark.parametrize(
    ("module", "rules"),
    [
        ("figures/theme.py", {"rank_users"}),
        ("location/smoothing.py", {"fit_methods", "rank_users"}),
        ("location/grid.py", {"delete_locations", "fit_methods", "rank_users"}),
        ("perturbation/matrices.py", set()),
    ],
)
def test_an_edit_reruns_the_rules_that_import_it(project, module, rules):
    with (project.folder / "src/unmask" / module).open("a") as file:
        file.write("# edited\n")
    assert project.rules_run(TABLE, "--dry-run") == rules


def test_a_city_s_name_stays_text_and_its_file_s_folder_stays_out(project):
    project.edit("config/boston.yaml", "name: Boston", 'name: "x\\n\\n# *Boston*"')
    project.edit("config/boston.yaml", "file: data/", f"file: {project.folder}/data/")
    project.run()
    page = (project.results / "pages/ranks.html").read_text()
    assert "In x # *Boston*, the best" in page
    assert str(project.folder) not in (project.results / "notebooks/ranks.ipynb").read_text()


def test_the_command_line_can_set_a_key_to_null(finished):
    plan = finished.run("--dry-run", "--config", "protocol={users: null}", "coarse_box=null")
    assert "'users': None" in plan


def test_one_run_never_writes_in_the_folders_of_another(project):
    folders = ("results/boston", "data/derived/boston")
    before = project.stamps(*folders)
    project.run("--config", "run=other", "methods=[random,visits]")
    assert project.stamps(*folders) == before
    for parent in ("results", "data/derived"):
        assert {path.name for path in (project.folder / parent).iterdir()} == {"boston", "other"}

    # That config lacks the method of the example's claim.
    other = project.folder / "results/other"
    assert "shortlist" not in (other / "tables/claims.csv").read_text()
    assert "recent" in (other / "report.html").read_text().partition('id="left-out"')[2]


@pytest.mark.parametrize(
    ("setting", "named"),
    [("protocol={gird: 8}", "protocol.gird: unknown key"), ("run=../published", "run: names a")],
)
def test_a_bad_config_is_a_short_error(finished, setting, named):
    output = finished.run("--config", setting, fails=True)
    assert named in output
    assert "Traceback" not in output
    assert len(output.splitlines()) <= 4
