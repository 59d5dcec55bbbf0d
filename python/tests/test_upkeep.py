"""Checking, copying and rescuing a project's folder."""

import pytest

import askless


@pytest.fixture
def project(tmp_path, frame, rounds):
    learner = askless.Learner(frame, classify="side", model="logistic", path=tmp_path / "project")
    rounds(learner, 2)
    return tmp_path / "project"


def test_a_backup_is_sound_and_overwrites_nothing(project, tmp_path):
    askless.backup(project, tmp_path / "copy")
    checkup = askless.check(tmp_path / "copy")
    assert (checkup.faults, checkup.answered) == ([], 16)
    assert repr(checkup).startswith("Nothing is wrong")
    assert askless.open(tmp_path / "copy").ask(3).ids.tolist() == askless.open(project).ask(3).ids.tolist()
    with pytest.raises(askless.ProjectExistsError):
        askless.backup(project, tmp_path / "copy")


def test_lost_settings_are_found_and_put_back(project):
    (project / "askless.toml").unlink()
    checkup = askless.check(project)
    assert [fault["file"] for fault in checkup.faults] == ["askless.toml"]
    assert len(askless.salvage(project)["side"]) == 300
    (project / "askless.toml").write_text(checkup.settings)
    assert askless.open(project).status().answered == 16


def test_answers_are_salvaged_without_the_pool(project, y):
    (project / "pool/part-0000.arrow").unlink()
    with pytest.raises(askless.ProjectError, match="missing"):
        askless.open(project)
    with pytest.warns(askless.AsklessWarning, match="only the answered ones"):
        rescued = askless.salvage(project)
    assert [int(side) for side in rescued["side"]] == y[rescued["row_id"]].tolist()
    assert len(rescued["side"]) == 16


def test_a_matrix_that_has_lost_a_part_still_gives_every_answer(X, tmp_path):
    learner = askless.Learner(X[:200], classify="side", path=tmp_path / "project")
    learner.add(X[200:])
    learner.tell([3, 250], ["left", "right"])
    (tmp_path / "project/pool/part-0001.arrow").unlink()
    with pytest.warns(askless.AsklessWarning):
        rescued = askless.salvage(tmp_path / "project")
    assert (rescued["row_id"].tolist(), rescued["side"].tolist()) == ([3, 250], ["left", "right"])
