"""Releases of a simulated register. What each must give comes from a group-by or from geometry."""

import hashlib
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree
from scipy.stats import ortho_group

import unmask
from unmask.data.uci import load_table
from unmask.perturbation.linkage import release as scoring
from unmask.perturbation.linkage.columns import Column

ROWS = 1500
KNOWN = ["age", "sex", "job", "zip"]
NUMBERS = ["age", "income", "weight", "hours"]
JOBS = ["baker", "clerk", "driver", "farmer", "judge", "nurse", "pilot", "smith"]


@pytest.fixture(scope="module")
def people():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": np.arange(ROWS) + 1,
            "age": rng.integers(18, 90, ROWS),
            "sex": rng.choice(["f", "m"], ROWS),
            "job": rng.choice([*JOBS, None], ROWS),
            "zip": rng.choice(rng.integers(10_000, 14_000, 30), ROWS),
            "income": rng.lognormal(10, 0.6, ROWS).round(),
            "weight": rng.normal(75, 12, ROWS).round(1),
            "hours": rng.gamma(4, 9, ROWS).round(),
        }
    )


def audit(people, release, known=KNOWN, **options):
    release = release.assign(id=people["id"]).sample(frac=1, random_state=1)
    return unmask.table_risk(people, release=release, id="id", known_columns=known, **options)


def found(risk, knowledge="values"):
    rows = risk.scenarios.query("scenario == 'release' and k == 1 and knowledge == @knowledge")
    return rows["accuracy"].max()


def by_groups(release):
    return release.groupby(list(release), dropna=False).ngroups / len(release)


def decade(age):
    return age // 10 * 10


def scores(frame):
    return ((frame - frame.mean()) / frame.std(ddof=0)).to_numpy()


LEGIBLE = {
    "unchanged": lambda t: t,
    "missing rows": lambda t: t[::3],
    "renamed": lambda t: t.set_axis([*"abcd"], axis=1),
    "upper case": lambda t: t.assign(job=t.job.str.upper()).rename(columns=str.upper),
    "bands": lambda t: t.assign(age=[f"{a}-{a + 9}" for a in decade(t.age)]),
    "shared ends": lambda t: t.assign(age=[f"{a}-{a + 10}" for a in decade(t.age)]),
    "intervals": lambda t: t.assign(age=pd.cut(t.age, [0, 25, 30, 65, 99]).astype(str)),
    "two bands": lambda t: t.assign(age=np.where(t.age < 30, "<30", ">=30")),
    "rounded down": lambda t: t.assign(age=decade(t.age)),
    "capped": lambda t: t.assign(age=t.age.clip(upper=50)),
    "numbered bands": lambda t: t.assign(age=np.digitize(t.age, [25, 30, 65])),
    "logarithm": lambda t: t.assign(age=np.log(t.age), zip=t.zip / 7),
    "masked": lambda t: t.assign(zip=[f"{z // 1000}***" for z in t.zip]),
    "masked with x": lambda t: t.assign(zip=[f"{z // 1000}xxx" for z in t.zip]),
    "masked in front": lambda t: t.assign(zip=[f"****{z % 10}" for z in t.zip]),
    "column suppressed": lambda t: t.assign(zip="*"),
    "sets": lambda t: t.assign(
        job=t.job.map({j: str(sorted(JOBS[i % 3 :: 3])) for i, j in enumerate(JOBS)})
    ),
    "numbered words": lambda t: t.assign(job=t.job.map({j: i for i, j in enumerate(JOBS)})),
}
RECODED = {
    "groups": lambda t: t.assign(job=t.job.map({j: f"g{i % 3}" for i, j in enumerate(JOBS)})),
    "words swapped": lambda t: t.assign(job=t.job.map(dict(zip(JOBS, JOBS[::-1], strict=True)))),
    "codes": lambda t: t.assign(zip=t.zip * 7919 % 1009, age=[f"c{a * 31 % 97}" for a in t.age]),
    "named bands": lambda t: t.assign(age=pd.cut(t.age, [0, 30, 65, 99], labels=[*"yao"])),
    "year of birth": lambda t: t.assign(born=2020 - t.age).drop(columns="age"),
    "names swapped": lambda t: t.rename(columns={"age": "zip", "zip": "age"}),
    "indicators": lambda t: pd.get_dummies(t, columns=["job", "sex"], dtype=int),
}


@pytest.mark.parametrize("change", LEGIBLE)
def test_a_legible_release_gives_its_classes_away(people, change):
    release = LEGIBLE[change](people[KNOWN])
    assert found(audit(people, release)) == pytest.approx(by_groups(release), abs=0.005)


@pytest.mark.parametrize("change", RECODED)
def test_a_recoding_is_no_protection(people, change):
    release = RECODED[change](people[KNOWN])
    assert audit(people, release).conclusion.risk == pytest.approx(by_groups(release), abs=0.04)


def test_an_identifier_that_only_the_release_has_is_a_doubt_until_it_is_dropped(people):
    release = people[["sex"]].assign(email=[f"p{n}@example.org" for n in range(ROWS)])
    assert "'email'" in audit(people, release, ["sex"]).conclusion.doubts[0]
    assert not audit(people, release, ["sex"], drop=["email"]).conclusion.doubts


def test_suppressed_cells_fit_anyone(people):
    hidden = np.random.default_rng(0).random((ROWS, 4)) < 0.15
    risk = audit(people, people[KNOWN].astype("str").mask(hidden, "*"))
    assert 0.7 < found(risk) < by_groups(people[KNOWN])


@pytest.mark.parametrize("whole_rows", [True, False])
def test_a_shuffled_release_gives_chance(people, whole_rows):
    rng, table = np.random.default_rng(0), people.drop(columns="id")
    shuffled = table.apply(lambda cells: rng.permutation(cells.to_numpy()))
    release = table.sample(frac=1, random_state=0, ignore_index=True) if whole_rows else shuffled
    assert audit(people, release, known=None).conclusion.risk < 6 / ROWS


def test_unequal_noise_is_learnt(people):
    sigmas = np.array([0.02, 0.05, 0.1, 1.0]) * people[NUMBERS].std().to_numpy()
    release = people[NUMBERS] + sigmas * np.random.default_rng(0).normal(size=(ROWS, 4))
    told = KDTree(release / sigmas).query(people[NUMBERS] / sigmas)[1] == np.arange(ROWS)
    risk = audit(people, release, NUMBERS)
    rows = risk.scenarios.query("k == 1 and knowledge == 'values'").set_index("attack")["accuracy"]
    assert rows["nearest"] + 0.2 < rows["likelihood"] == pytest.approx(told.mean(), abs=0.03)


MAPS = {
    "rotated": lambda z, r: pd.DataFrame(z @ r + 5),
    "names kept": lambda z, r: pd.DataFrame(z @ r, columns=NUMBERS),
    "scaled after": lambda z, r: pd.DataFrame(z @ r * [1, 10, 100, 1000], columns=NUMBERS),
    "only scaled": lambda z, r: pd.DataFrame(z, columns=NUMBERS),
    "widened": lambda z, r: pd.DataFrame(z @ np.hstack([r, r[:, :2] + 1])),
}


@pytest.mark.parametrize("change", MAPS)
def test_a_linear_map_leaves_only_the_noise(people, change):
    original = scores(people[NUMBERS])
    noisy = original + 0.1 * np.random.default_rng(0).normal(size=original.shape)
    told = np.mean(KDTree(noisy).query(original)[1] == np.arange(ROWS))
    risk = audit(people, MAPS[change](noisy, ortho_group.rvs(4, random_state=0)), NUMBERS)
    assert risk.conclusion.risk == pytest.approx(told, abs=0.04)
    if change == "rotated":
        assert found(risk) < 0.01
        paired = risk.scenarios[risk.scenarios["knowledge"] == "100 paired rows"]
        assert set(paired["assessed"]) == {ROWS - 100}


def test_mere_noise_needs_no_attack_on_a_rotation(people):
    release = people[NUMBERS] * np.random.default_rng(0).normal(1, 0.01, (ROWS, 4))
    assert "ica" not in set(audit(people, release, NUMBERS).scenarios["attack"])


def test_a_projection_is_repeated_on_the_known_values(people):
    release = pd.DataFrame(scores(people[NUMBERS]) @ np.random.default_rng(0).normal(size=(4, 2)))
    assert audit(people, release, None).conclusion.risk > 0.99


def test_the_order_of_rows_the_ids_and_threads_change_nothing(people):
    release = people[NUMBERS] * np.random.default_rng(0).normal(1, 0.05, (ROWS, 4))
    first = audit(people, release, NUMBERS, threads=1)
    other = people.assign(id=[f"p{7 * i % ROWS}" for i in range(ROWS)])[::-1]
    pd.testing.assert_frame_equal(first.scenarios, audit(other, release, NUMBERS).scenarios)


def test_the_people_assessed_are_bounded_by_work(people):
    columns = {name: Column.of(people[name]) for name in KNOWN}
    attacks = scoring.link_release(columns, columns, np.arange(ROWS), KNOWN, work=1)
    assert {len(each.people) for each in attacks} == {scoring.FIRST_PEOPLE}


@pytest.mark.parametrize("known", [None, ["sex"]])
def test_a_kept_identifier_is_called_out_under_any_name(people, known):
    named = people.assign(name=[f"Person {i}" for i in range(ROWS)])
    risk = audit(named, named[["sex", "name"]].rename(columns={"name": "who"}), known)
    assert risk.verdict.startswith("The release keeps direct identifiers: 'who'")
    assert risk.conclusion.risk == 1
    assert audit(named, named[["sex"]], known).conclusion.risk < 0.01


LEFT_OF_IDENTIFIERS = {
    "upper case": lambda t: t.who.str.upper(),
    "last name first": lambda t: t.who.str.replace(r"(.+) (.+)", r"\2, \1", regex=True),
    "last name": lambda t: t.who.str.split().str[1],
    "initial": lambda t: t.who.str.replace(r"(.).* ", r"\1. ", regex=True),
    "in a note": lambda t: "Seen: " + t.who + ", well",
    "no dashes": lambda t: t.ssn.str.replace("-", "").astype(int),
    "last digits": lambda t: "***-**-*" + t.ssn.str[-3:],
    "hashed": lambda t: [hashlib.sha256(s.encode()).hexdigest()[:10] for s in t.ssn],
    "the id again": lambda t: t.id,
}


@pytest.fixture(scope="module")
def named(people):
    rng = np.random.default_rng(0)
    first, last = (pd.Series(map("".join, rng.choice([*"aeilmnor"], (ROWS, 5)))) for _ in "fl")
    ssn = [f"{a:03}-{b:02}-{c:04}" for a, b, c in rng.integers([900, 99, 9999], size=(ROWS, 3))]
    return people[["id", "sex", "job"]].assign(who=first + " " + last, ssn=ssn)


@pytest.mark.parametrize("change", LEFT_OF_IDENTIFIERS)
def test_a_part_or_a_hash_of_an_identifier_is_linked(named, change):
    release = named[["sex", "job"]].assign(x=LEFT_OF_IDENTIFIERS[change](named))
    risk = audit(named, release, None)
    assert risk.verdict.startswith("The release keeps direct identifiers: 'x'")
    assert risk.conclusion.risk == pytest.approx(by_groups(release), abs=0.01)


def test_identifiers_kept_for_some_people_give_those_away(named):
    release = named[["sex"]].assign(who=named["who"].where(named["id"] % 3 == 0, "withheld"))
    assert audit(named, release, ["sex"]).conclusion.risk == pytest.approx(1 / 3, abs=0.01)


@pytest.mark.parametrize("change", LEFT_OF_IDENTIFIERS)
def test_other_peoples_identifiers_give_chance(named, change):
    cells = np.random.default_rng(1).permutation(np.array(LEFT_OF_IDENTIFIERS[change](named)))
    risk = audit(named, pd.DataFrame({"x": cells}), None)
    assert risk.conclusion.risk < 6 / ROWS
    assert not risk.conclusion.details["identifiers"]


def test_a_projection_of_many_indicators_is_learnt_from_more_pairs(people):
    table = people[["id", *KNOWN]].astype({"zip": "str"}).assign(zip=lambda t: "z" + t.zip)
    indicators = scores(pd.get_dummies(table[KNOWN], dtype=float))
    projection = np.random.default_rng(0).normal(size=(indicators.shape[1], 8))
    risk = audit(table, pd.DataFrame(indicators @ projection))
    assert risk.conclusion.risk == pytest.approx(by_groups(table[KNOWN]), abs=0.02)


def test_models_lose_what_the_release_hides(people):
    table = people.assign(old=np.where(people["age"] > 54, "yes", "no"))
    kept, lost, mislabelled = (
        audit(table, release, label="old", sample=300).utility.set_index("model").loc["tree"]
        for release in (table, table[["sex", "old"]], table.assign(old=table["old"][::-1].values))
    )
    assert kept["original"] == kept["perturbed"] > 0.95
    assert max(lost["perturbed"], mislabelled["perturbed"]) < 0.65


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t, {"id": None}, "go together"),
        (lambda t: t.drop(columns="id"), {}, "In the release: There is no column 'id'"),
        (lambda t: t.assign(id=t.id // 2), {}, "repeats"),
        (lambda t: t.assign(id=t.id + 9999), {}, "Only 0 of"),
        (lambda t: t[["id"]], {}, "at least one more column"),
        (lambda t: t, {"known_columns": ["id"]}, "only pairs rows"),
    ],
)
def test_refusals(people, change, options, message):
    with pytest.raises(unmask.UnmaskError, match=message):
        unmask.table_risk(people, release=change(people), **{"id": "id", **options})


@pytest.mark.parametrize("rows", [1, 2, 7, 20])
def test_tiny_and_odd_tables_get_a_result(people, rows):
    table = people[:rows].assign(same=1, empty=np.nan, tiny=people["weight"][:rows] * 1e-170)
    changed = table.assign(income=table["income"] + 0.5, tiny=table["tiny"] * 1.001, same=1.5)
    assert audit(table, changed, None, label="sex").conclusion.risk == 1


@pytest.mark.skipif(
    not Path(os.environ.get("UNMASK_DATA", ""), "adult.data").exists(), reason="needs Adult"
)
def test_procrustes_on_rotated_adult():
    adult = load_table("adult").select_dtypes("number")
    noise = 0.05 * np.random.default_rng(0).normal(size=adult.shape)
    release = pd.DataFrame(scores(adult) @ ortho_group.rvs(6, random_state=0) + 1 + noise)
    original, rotated = ({str(n): Column.of(t[n]) for n in t} for t in (adult, release))
    nearest, learnt = reversed(
        scoring.link_release(
            *(original, rotated, np.arange(len(adult)), list(original)),
            attacks=["procrustes", "procrustes-nearest"],
        )
    )
    assert nearest.hits(1).mean() == pytest.approx(0.55, abs=0.02)
    assert learnt.hits(1).mean() > 0.58
