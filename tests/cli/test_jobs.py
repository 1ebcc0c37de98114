"""The PBS script, with stand-ins for qstat and qsub. tests/cluster/slurm.py tries the others."""

import os
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT, decant
from interruptions import assert_finished_as, contents
from scenes import scene_store

# As OpenPBS prints it, with a folded line.
QSTAT = """#!/bin/sh
printf 'Job Id: %s\\n    Resource_List.select = 1:ncpus=2:mpipro\\n\\tcs=2\\n' "$2"
printf '    Resource_List.walltime = %s\\n' "$LIMIT"
"""
QSUB = """#!/bin/sh
echo "$DECANT_RESTARTS $DECANT_TASK $*" >submitted
"""


@pytest.fixture(autouse=True)
def _stand_ins():
    for name, script in {"qstat": QSTAT, "qsub": QSUB}.items():
        Path(name).write_text(script)
        Path(name).chmod(0o755)
    Path("nodes").write_text("localhost\nlocalhost\n")
    scene_store()


def run_job(job, limit="01:00:00", **variables):
    here = os.getcwd()
    environment = os.environ | {
        "PATH": f"{here}:{os.environ['PATH']}",
        "PBS_NODEFILE": f"{here}/nodes",
        "PBS_O_WORKDIR": here,
        "PBS_O_QUEUE": "long",
        "PBS_JOBID": "7.server",
        "SLURM_JOB_ID": "",
        "DECANT_JOBS": str(ROOT / "jobs"),
        "JOB": job,
        "LIMIT": limit,
    }
    script = ROOT / "jobs" / "job.pbs"
    return subprocess.run([script], cwd="/", env=environment | variables, timeout=300).returncode


def test_a_task_of_a_sweep_runs_its_line_on_the_allocated_ranks():
    Path("list").write_text("-k 2\n-k 3 --center")
    assert run_job("sweep list out fit scenes.h5 --blocks scene", PBS_ARRAY_INDEX="2") == 0
    decant("fit", "scenes.h5", "--blocks", "scene", "-k", 3, "--center", "--out", "direct", ranks=2)
    assert_finished_as("out/2", contents("direct"))
    assert run_job("sweep list out fit scenes.h5 --blocks scene", PBS_ARRAY_INDEX="3") == 2


def test_a_job_that_runs_out_of_time_submits_its_successor_up_to_a_limit():
    endless = "decant train scenes.h5 --width 4 --epochs 1000000 --out out"
    short = {"limit": "24:00:02", "DECANT_RESERVE": "86400", "DECANT_TASK": "5"}
    assert run_job(endless, **short, DECANT_RESTARTS="20") == 75
    assert not Path("submitted").exists()
    assert run_job(endless, **short, DECANT_RESTARTS="3") == 75
    resources = "-l select=1:ncpus=2:mpiprocs=2 -l walltime=24:00:02"
    assert Path("submitted").read_text() == f"4 5 -V -q long {resources} {ROOT}/jobs/job.pbs\n"


def test_a_job_that_fails_is_not_submitted_again():
    assert run_job("decant fit missing.h5 --blocks scene --out out") == 1
    assert not Path("submitted").exists()
