"""Sweeps, run through a real cluster executor on this machine."""

import codecs
import csv
import os
import re

import pyarrow.parquet as pq
import pytest
from scenes import ROOT, foldpress_in, write_config

from foldpress.config.reading import read_config
from foldpress.pipeline.study import Study


def test_points_have_readable_names_and_share_every_stage_that_they_can():
    vary = {"tool.load_n": [0.5, 1], "paper": {"preset": ["copy", "kami"]}}
    vary["stages.release.step_s"] = ["1/30", "1/60"]
    study = Study(read_config(ROOT / "config.yaml"), {"sweeps": {"s": {"vary": vary}}})
    assert study.build[0] == "s_load_n-0.5_copy_step_s-1over30"
    assert study.filmed == []
    shared = [len({study.plan(name)[stage].key for name in study.build}) for stage in range(4)]
    assert shared == [2, 2, 4, 8]


def test_a_thousand_variants_are_planned_from_one_fold(tmp_path):
    vary = {"tool.load_n": [1 + i / 40 for i in range(40)], "tool.speed_mm_s": list(range(40, 65))}
    write_config(tmp_path, sweeps={"big": {"vary": vary}})
    output = foldpress_in(tmp_path, "-n", "--quiet", "rules")
    jobs = dict(re.findall(r"^(\w+) +(\d+)$", output, re.MULTILINE))
    assert (jobs["fold"], jobs["press"], jobs.get("render")) == ("1", "1000", None)


def test_a_failed_point_leaves_the_others_and_is_in_the_table(tmp_path):
    vary = {"tool.load_n": [0.02, 1.2], "engine.memory_mb": [1, 100]}
    write_config(tmp_path, engine={"solver": "flex"}, sweeps={"s": {"vary": vary}})
    assert "lists what finished and what did not" in foldpress_in(tmp_path, "-c1", expect=1)
    report = tmp_path / "results/report"
    rows = pq.read_table(report / "variants.parquet").to_pylist()
    assert [row["status"] for row in rows] == ["failed", "bad fold", "failed", "passed"]
    assert "arena full" in rows[2]["reason"]
    assert rows[2]["angle_deg"] is None
    assert rows[3]["angle_deg"] == pytest.approx(147, abs=3)
    with (report / "variants.csv").open(encoding="utf-8-sig") as file:
        assert [row["reason"] for row in csv.DictReader(file)] == [row["reason"] for row in rows]
    assert "arena full" in (report / "index.html").read_text()
    assert (report / "index/sweep-s.png").exists()
    assert not list(tmp_path.rglob("*.mp4"))
    assert (report / "variants.csv").read_bytes().startswith(codecs.BOM_UTF8)

    write_config(tmp_path, sweeps={"s": {"vary": vary | {"engine.memory_mb": [100]}}})
    foldpress_in(tmp_path)
    assert pq.read_table(report / "variants.parquet")["status"].to_pylist() == [
        "bad fold",
        "passed",
    ]
    assert "arena full" not in (report / "index.html").read_text()


@pytest.mark.skipif(os.name != "posix", reason="needs a shell")
def test_a_cluster_executor_runs_a_sweep_with_each_jobs_resources(tmp_path):
    write_config(tmp_path, sweeps={"s": {"vary": {"stages.release.free_s": [0.5, 1]}}})
    (tmp_path / "submit").write_text(
        'echo "$1 $2 $3 $4" >> submitted; sh "$5" >> jobs.txt 2>&1 < /dev/null; echo $$\n'
    )
    submit = "sh submit {rule} {threads} {resources.mem_mb} {resources.runtime}"
    flags = ["--executor", "cluster-generic", "--cluster-generic-submit-cmd", submit, "-j", "4"]
    foldpress_in(tmp_path, *flags, "--seconds-between-status-checks", "1")
    submitted = [line.split() for line in (tmp_path / "submitted").read_text().splitlines()]
    assert [rule for rule, *_ in submitted].count("release") == 2
    assert all(int(need) > 0 for _, *needs in submitted for need in needs)
    table = pq.read_table(tmp_path / "results/report/variants.parquet").to_pydict()
    assert table["status"] == ["passed", "passed"]


@pytest.mark.skipif(os.name != "posix", reason="needs a shell")
def test_a_job_that_is_tried_again_asks_for_more_memory_and_time(tmp_path):
    write_config(tmp_path, variants={"mine": {}})
    (tmp_path / "submit").write_text('echo "$1 $2" >> submitted; exit 1\n')
    submit = "sh submit {resources.mem_mb} {resources.runtime}"
    flags = ["--executor", "cluster-generic", "--cluster-generic-submit-cmd", submit, "-j", "1"]
    foldpress_in(
        tmp_path, *flags, "--retries", "1", "--seconds-between-status-checks", "1", expect=1
    )
    first, second = (line.split() for line in (tmp_path / "submitted").read_text().splitlines())
    assert [int(need) for need in second] == [2 * int(need) for need in first]


def test_the_slurm_profile_plans_a_run(tmp_path):
    write_config(tmp_path, variants={"mine": {}})
    output = foldpress_in(tmp_path, "-n", "--profile", ROOT / "profiles/slurm")
    assert re.search(r"resources: .*runtime=\d+.*mem_mb=\d+", output)
