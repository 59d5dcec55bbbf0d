"""Pools in shards, and runs, on a real Dask cluster of two processes."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent import futures

import numpy as np
import pandas as pd
import pytest
from distributed import Client, Event, LocalCluster

import askless

# More rows than a learner holds of its own, so that many questions must come from the workers.
ROWS, CUTS = 15_000, [0, 700, 6_000, 6_001, 11_500, 15_000]
EXACT = {"model": "logistic", "strategy": "margin"}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1, "n_workers": 2}
    scratch = str(tmp_path_factory.mktemp("workers"))
    with LocalCluster(local_directory=scratch, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    columns = {name: random.normal(size=ROWS) for name in "abc"}
    # The shards differ, so only the whole pool has the right statistics and categories.
    columns["a"] += np.linspace(0, 2, ROWS)
    return pd.DataFrame({**columns, "site": np.repeat(["north", "east", "south"], ROWS // 3)})


@pytest.fixture(scope="module")
def truth(table):
    return (table.a - 1 + table.b + (table.site == "east")).to_numpy()


def cut(table, folder):
    folder.mkdir(exist_ok=True)
    for number, (start, end) in enumerate(itertools.pairwise(CUTS)):
        table[start:end].to_parquet(folder / f"part.{4 * number}.parquet", index=False)
    return folder


@pytest.fixture
def shards(table, tmp_path):
    return cut(table, tmp_path / "shards")


@pytest.fixture
def rounds(rounds):
    """The usual rounds, of twelve questions."""
    return lambda learner, answers, count=3: rounds(learner, count, answers, batch=12)


def read(files):
    return pd.concat([pd.read_parquet(file) for file in files], ignore_index=True)


def askless_says(*words):
    return subprocess.run([sys.executable, "-m", "askless", *map(str, words)], capture_output=True, text=True)


def test_shards_give_the_questions_and_results_of_one_table(client, table, truth, shards, tmp_path, rounds):
    whole = askless.Learner(table, classify="high", **EXACT)
    sharded = askless.Learner(shards, client=client, classify="high", **EXACT)
    assert rounds(sharded, truth > 0) == rounds(whole, truth > 0)
    questions = sharded.ask(5)
    assert questions.ids.tolist() == whole.ask(5).ids.tolist()
    assert questions.rows["a"].tolist() == table.a[questions.ids].tolist()
    assert questions.table["row_id"].tolist() == questions.ids.tolist()
    status = sharded.status()
    assert (status.rows, status.answered, status.candidates) == (ROWS, 36, ROWS - 41)

    exported = read(sharded.export(fill=True, output=tmp_path / "labelled"))
    expected = whole.export(fill=True)
    assert exported.row_id.tolist() == list(range(ROWS))
    assert exported.high.tolist() == expected.high.astype(str).str.lower().tolist()
    assert exported.askless_source.tolist() == expected.askless_source.tolist()
    predicted = read(sharded.predict(f"{shards}/*.parquet", output=tmp_path / "predicted"))
    assert np.allclose(predicted.high_p_true, whole.predict(table).high_p_true, atol=1e-6)
    assert (
        sharded.predict(table[:3]).high_predicted.tolist() == whole.predict(table[:3]).high_predicted.tolist()
    )


def test_a_search_among_molecules_finds_the_best_of_every_shard(client, tmp_path):
    groups = ["C", "N", "O", "C(F)", "C(Cl)", "S", "C(=O)", "c1ccccc1", "C(Br)", "C(O)"]
    smiles = [
        "C" + "".join(groups[int(digit)] for digit in f"{row * 7919 % 10_000:04}") + "C"
        for row in range(10_000)
    ]
    library = pd.DataFrame({"compound": [f"Z{row:05}" for row in range(len(smiles))], "smiles": smiles})
    for number in range(3):
        library[number::3].to_parquet(tmp_path / f"{number}.parquet", index=False)
    score = dict(
        zip(
            library.compound,
            library.smiles.str.count("Br") + 0.3 * library.smiles.str.count("N"),
            strict=True,
        )
    )
    screen = askless.Learner(
        sorted(tmp_path.glob("*.parquet")), client=client, id="compound", maximize="score"
    )
    ran = screen.run(lambda compound: score[compound], budget=60, jobs=20)
    assert (ran.runs, screen.columns) == (60, {"smiles": "molecule"})
    assert screen.best()["score"].tolist() == [max(score.values())]


def test_a_project_reopens_and_works_without_its_cluster(client, table, truth, tmp_path, rounds):
    named = table.assign(name=[f"r{row}" for row in range(ROWS)])
    project, sheet = tmp_path / "project", tmp_path / "plate.csv"
    keywords = {"find": "high=true", "id": "name", **EXACT, "strategy": "hits"}
    learner = askless.Learner(cut(named, tmp_path / "shards"), client=client, path=project, **keywords)
    whole = askless.Learner(named, **keywords)
    assert rounds(learner, truth > 1) == rounds(whole, truth > 1)
    asked = learner.ask(4).positions

    assert askless_says("ask", project, "--pending", "-o", sheet).returncode == 0
    filled = pd.read_csv(sheet).assign(high=truth[asked] > 1)
    assert list(filled) == ["name", *table, "high", "askless_reason", "askless_score"]
    filled.to_csv(sheet, index=False)
    assert "Now 40 of 15,000 answered" in askless_says("tell", project, sheet).stderr
    assert "40 of 15,000 rows" in askless_says("status", project).stdout
    assert len(askless_says("export", project).stdout.splitlines()) == 41
    refused = askless_says("ask", project)
    assert refused.returncode == 1 and "needs a cluster" in refused.stderr

    whole.tell(whole.ask(4).ids, truth[asked] > 1)
    shutil.rmtree(project / "cache")
    reopened = askless.open(project, client=client)
    for each in reopened, whole:
        each.tell({"r14999": False, "r5": False})
    assert reopened.best(3)["name"].tolist() == whole.best(3)["name"].tolist()
    assert rounds(reopened, truth > 1, 1) == rounds(whole, truth > 1, 1)
    with pytest.raises(askless.UnknownIdError):
        reopened.tell({"r15000": False})


def test_a_worker_lost_in_a_round_loses_nothing(client, table, truth, shards, rounds):
    whole = askless.Learner(table, classify="high", **EXACT)
    sharded = askless.Learner(shards, client=client, classify="high", **EXACT)
    assert rounds(sharded, truth > 0, 2) == rounds(whole, truth > 0, 2)
    victim = next(iter(client.nthreads()))

    def die_at_the_next_shard():
        from askless import _cluster

        class Doomed:
            def work(self, order, message):
                os._exit(1)

        _cluster._worker_in = lambda folder: Doomed()
        return os.getpid()

    process = client.run(die_at_the_next_shard, workers=[victim])[victim]
    assert rounds(sharded, truth > 0, 2) == rounds(whole, truth > 0, 2)
    client.wait_for_workers(2)
    assert process not in client.run(os.getpid).values()


def test_a_shard_that_has_changed_or_gone_is_an_error(client, table, truth, shards, rounds):
    learner = askless.Learner(shards, client=client, classify="high", **EXACT)
    rounds(learner, truth > 0, 1)
    shard = shards / "part.4.parquet"
    original = shard.read_bytes()
    table[700:6_000][::-1].to_parquet(shard, index=False)
    with pytest.raises(askless.DataError, match=r"part\.4\.parquet has changed"):
        learner.ask(5)
    shard.unlink()
    with pytest.raises(askless.DataError, match=r"part\.4\.parquet has gone"):
        learner.ask(5)
    assert len(learner.pending()) == 0
    shard.write_bytes(original)
    assert len(learner.ask(5)) == 5


def test_what_shards_cannot_serve_is_refused_at_the_start(client, table, shards):
    with pytest.raises(askless.SettingsError, match="certificate"):
        askless.Learner(shards, client=client, classify="high", max_error=0.02)
    with pytest.raises(askless.SettingsError, match="does not travel"):
        askless.Learner(shards, client=client, classify="high", strategy=lambda chances: chances[:, 0])
    with pytest.raises(TypeError, match="folder, a pattern or a list"):
        askless.Learner(table, client=client, classify="high")


def test_ctrl_c_ends_a_round_that_waits_for_the_workers(client, shards, request):
    # A shell's background job starts with Ctrl-C ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    learner, gate = askless.Learner(shards, client=client, classify="high"), Event("busy")
    busy = [
        client.submit(lambda: Event("busy").wait(30), workers=[it], pure=False) for it in client.nthreads()
    ]
    threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        learner.ask(5)
    assert not any(future.done() for future in busy)
    gate.set()
    assert (len(learner.pending()), len(learner.ask(5))) == (0, 5)


def line():
    return askless.Learner(inputs={"workers": (0, 3)}, regress="y")


def test_runs_go_to_the_cluster_and_outlast_a_worker(client, tmp_path):
    def solve(workers):
        try:
            (tmp_path / "once").touch(exist_ok=False)
        except FileExistsError:
            return workers**2
        os._exit(1)

    learner = line()
    ran = learner.run(solve, budget=6, executor=client.get_executor())
    assert (ran.runs, ran.failed) == (6, 0)
    assert np.allclose(learner.export()["y"], learner.export()["workers"] ** 2)
    client.wait_for_workers(2)


def test_a_run_that_is_tried_again_is_really_run_again(client, tmp_path):
    def solve(workers):
        if not (tried := tmp_path / str(workers)).exists():
            tried.touch()
            raise OSError("the licence server is busy")
        return workers

    ran = line().run(solve, budget=4, retries=1, jobs=1, executor=client.get_executor())
    assert (ran.runs, ran.failed) == (4, 2)


def crash(workers):
    os._exit(1)


def test_a_broken_pool_of_processes_leaves_its_questions_pending():
    learner = line()
    with futures.ProcessPoolExecutor(1) as executor, pytest.raises(futures.BrokenExecutor):
        learner.run(crash, budget=4, executor=executor)
    assert (learner.status().failed, len(learner.pending())) == (0, 1)


def test_cancelled_runs_stay_pending():
    learner, executor = line(), futures.ThreadPoolExecutor(1)

    def solve(workers):
        while executor._work_queue.qsize() < 2:
            time.sleep(0.01)
        executor.shutdown(wait=False, cancel_futures=True)
        return workers

    with pytest.raises(futures.CancelledError, match="still pending"):
        learner.run(solve, budget=3, jobs=3, executor=executor)
    assert len(learner.pending()) >= 2
    learner.run(lambda workers: workers, budget=3)
    assert (learner.status().answered, learner.status().failed) == (3, 0)
