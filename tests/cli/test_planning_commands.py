"""`effect`, `simulate`, `power` and `plan`, and the study files that they share."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import tocluster as tc
from tocluster.planning.study import load_pipeline

KMEANS = ("--cluster", "kmeans", "--k", "2", "--rule", "silhouette")
PIPELINE = tc.Pipeline(cluster="kmeans", k=2, rule="silhouette")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def answer(cli):
    def as_json(*arguments):
        ran = cli(*arguments, "--json")
        assert ran.status == 0, ran.err
        return json.loads(ran.out)

    return as_json


@pytest.mark.parametrize(
    ("arguments", "delta"),
    [
        ("0.3x20 0.5x12,0.8x4", 2.713),
        ("0.8", 0.8),
        ("3 -4", 5),
        ("0.5 --features 16", 2),
        ("published --features 18", 4),
    ],
)
def test_effect_adds_effects_up(answer, arguments, delta):
    assert answer("effect", *arguments.split())["delta"] == pytest.approx(delta, abs=0.001)


def test_effect_reads_a_correlation_matrix_from_a_file(answer, tmp_path):
    (tmp_path / "r.csv").write_text(",a,b,c\na,1,0.5,0.5\nb,0.5,1,0.5\nc,0.5,0.5,1\n")
    found = answer("effect", "1x3", "--correlation", "r.csv")
    assert found["mahalanobis"] == pytest.approx(np.sqrt(3 / 2))


def test_simulate_writes_the_librarys_sample_and_it_reads_back_without_the_answer(cli):
    options = ("--n", 30, "--weights", "0.2,0.8", "--centroids", "-1,0;5,0", "--seed", 3)
    sample = tc.Population(weights=(0.2, 0.8), centroids=[[-1, 0], [5, 0]]).sample(30, rng=3)
    assert "groups of 6 and 24" in cli("simulate", "s.csv", *options, "--figures", ".").out
    assert tc.read("s.csv").values == pytest.approx(sample.values)
    printed = pd.read_csv(io.StringIO(cli("simulate", *options, "--no-truth").out))
    assert printed.to_numpy() == pytest.approx(sample.values)


def test_a_pilot_is_used_and_never_overwritten(cli, answer, tmp_path):
    cli("simulate", "pilot.csv", "--n", 600, "--delta", 5)
    before = (tmp_path / "pilot.csv").read_bytes()
    pilot = ("--pilot", "pilot.csv", "--labels", "group")
    assert answer("effect", *pilot)["delta"] == pytest.approx(5, abs=0.4)
    for command in (["simulate"], ["power", "--table"], ["plan", "--save-study"]):
        assert "never overwritten" in cli(*command, "pilot.csv", *pilot).err
    assert (tmp_path / "pilot.csv").read_bytes() == before


def test_power_shows_both_rules_and_gives_the_librarys_numbers(answer):
    found = answer("power", "--n", 40, "--sims", 10)
    rules = [cell["pipeline"]["rule"] for cell in found["cells"]]
    assert rules == ["valley-or-classes", "silhouette"]
    expected = tc.power(tc.Population(), n=40, n_sims=10)
    names = ("power", "false_positive_rate", "correct_k", "accuracy")
    assert [found[name] for name in names] == [getattr(expected, name) for name in names]


def test_power_writes_a_tidy_table_and_a_report(cli, tmp_path):
    grid = (
        "--n",
        "10,40",
        "--delta",
        "3-5",
        "--sims",
        100,
        "--cluster",
        "kmeans",
        "--rule",
        "silhouette",
    )
    ran = cli("power", *grid, "--detection-only", "--table", "t.csv", "--report", "r.html")
    table = pd.read_csv("t.csv")
    assert list(zip(table.n, table.delta, strict=True)) == [
        (n, d) for n in (10, 40) for d in (3, 4, 5)
    ]
    assert table.usable.tolist() == [False] * 3 + [True] * 3
    assert "Unusable for the sizes marked !" in ran.out
    assert "Dalmaijer" in (tmp_path / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "line",
    [
        "power --n 20,30 --delta 3,4 --features 6 --correlation factor --distribution likert "
        "--direction same",
        "power --n 30 --pilot example:iris --labels Species --reduce pca",
        "plan --delta 5 --max-n 100 --target 0.7 --seed 5",
        "plan --n 40 --weights 0.3,0.7",
    ],
)
def test_a_saved_study_gives_the_same_result(answer, line):
    command, *options = line.split()
    first = answer(command, *options, *KMEANS, "--sims", 20, "--save-study", "s.toml")
    assert answer(command, "s.toml") == first
    assert load_pipeline("s.toml").cluster == "kmeans"


def test_typed_options_outrank_a_study_file(answer, tmp_path):
    text = 'n = 30\nn_sims = 10\n[population]\ndelta = 3\n[pipeline]\ncluster = "kmeans"\nk = 2\n'
    (tmp_path / "s.toml").write_text(f"format = 2\n{text}", encoding="utf-8-sig")
    found = answer("power", "s.toml", "--features", 3, "--rule", "silhouette")
    expected = tc.power(tc.Population(delta=3, n_features=3), n=30, pipeline=PIPELINE, n_sims=10)
    assert len(found["cells"]) == 1
    assert found["cells"][0].items() < expected.to_dict().items()


def test_a_studys_separations_reach_every_command(cli, answer, tmp_path):
    (tmp_path / "one.toml").write_text("delta = 3\n[population]\neffects = [1, 2]")
    assert answer("simulate", "--study", "one.toml")["population"]["delta"] == pytest.approx(3)
    (tmp_path / "two.toml").write_text("delta = [3, 5]\nn = 20\nn_sims = 2")
    assert answer("power", "two.toml", *KMEANS)["delta"] == [3, 5]
    assert "choose one with --delta" in cli("plan", "two.toml").err


def test_centroids_from_a_file_keep_a_constant_column(answer, tmp_path):
    (tmp_path / "c.csv").write_text("0,0\n5,0\n")
    assert answer("effect", "--centroids", "c.csv")["population"]["centroids"] == [[0, 0], [5, 0]]


def test_plan_gives_the_librarys_answer_and_ends_with_the_paragraph(cli):
    plan = tc.sample_size(tc.Population(delta=3.6), pipeline=PIPELINE, n_sims=50)
    out = cli("plan", "--delta", 3.6, *KMEANS, "--sims", 50, "--details").out
    assert out.startswith(f"You need {plan.n} observations")
    assert "For a grant or preregistration" in out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format = 3", "newer tocluster"),
        ("nsims = 3", "Did you mean 'n_sims'"),
        ("[population]\ndelat = 3", "Did you mean 'delta'"),
        ("[pipeline]\nn = 3", "above the first"),
        ("[population]\nweights = [0.5, 0.7]", "`weights`"),
        ("population = 3", "a table"),
        ("n = [", "TOML"),
        ('n = "many"', "must be a whole number"),
    ],
)
def test_a_faulty_study_file_is_refused_with_its_cause(cli, tmp_path, text, cause):
    (tmp_path / "s.toml").write_text(text)
    ran = cli("power", "s.toml")
    assert ran.status == 2
    assert cause in ran.err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("effect", "Give the effect sizes"),
        ("effect nan", "--effects"),
        ("power --weights 0.5,0.6", "sum to 1"),
        ("power --groups 8 --n 6", "8 groups"),
        ("power --correlation 1,2;2,1", "beyond ±1"),
        ("power --labels group", "without --pilot"),
        ("power missing.toml", "Cannot read"),
        ("plan --n 80 --delta 4", "nothing left to find"),
        ("plan --solve features --effects 1", "needs the sample size"),
        ("plan --n 80 --max-n 100", "no meaning"),
        ("plan --delta 3,4", "--delta"),
        ("simulate --scenario 1 --n 5", "fixes the sample size"),
    ],
)
def test_an_impossible_request_gets_one_clear_line(cli, line, cause):
    ran = cli(*line.split())
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (2, "", 1)
    assert cause in ran.err
