"""Models that take part in answering: adapted to an archive, or taught more of their own labels."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from components.models.card import Card
from indexing.files import RecordFile
from qa_system import AgriqaError, QASystem, TrainOptions
from training import checks, continuing
from training.backbones import Frozen
from training.folders import bring_encoder, encoder_of
from training.run import Run

STARTER = Path(__file__).parents[2] / "indexing" / "starter"
ASKED = ("aphids on my mustard", "सरसों में माहू की दवा", "芥菜蚜虫怎么防治")


@pytest.fixture(autouse=True)
def _small_checks(monkeypatch):
    monkeypatch.setattr(checks, "CHECKED", 200)
    monkeypatch.setattr(continuing, "_FEWEST_REHEARSED", 150)


@pytest.fixture
def copied(models, tmp_path):
    """Gives a default model's folder a new version, as if it had been trained elsewhere."""

    def copy(kind, version):
        source = Path(getattr(models, kind))
        folder = shutil.copytree(source, tmp_path / version)
        bring_encoder(encoder_of(source), folder)
        replace(Card.read(source), version=version, encoder="encoder").write(folder)
        return folder

    return copy


def test_an_archive_trains_three_models_that_need_no_cache(qa, tmp_path):
    with pytest.raises(AgriqaError, match="0 distinct questions"):
        qa.models.adapt()
    records = list(RecordFile(STARTER / "en.csv"))
    qa.add([replace(r, question=f"zonal kendra enquiry {r.question}") if at % 2 else r for at, r in enumerate(records)])
    reworded = "zonal kendra enquiry aphids in mustard", "aphids in mustard"
    before = qa.compare(*reworded).score

    trained = qa.models.adapt(TrainOptions(epochs=1))
    assert trained.registered == trained.card.scores["passed"]
    qa.models.activate(*trained.versions)

    with QASystem(qa.home, cache=tmp_path / "no-cache") as later:
        assert later.models.serving().threshold == trained.card.scores["threshold"]
        assert later.compare(*reworded).score > before
        assert [later.ask(text).status for text in ASKED] == ["answered"] * 3
        assert not (tmp_path / "no-cache").exists()
    qa.models.rollback("embedder")
    assert qa.models.serving().threshold is None


def test_a_router_learns_more_of_its_own_labels(qa, write):
    crops = ["rice", "wheat", "maize", "onion", "mango", "cotton", "chilli", "potato", "okra", "banana"]
    slang = {"irrigation": "zorp", "spacing": "quilb"}
    rows = [
        {"text": f"{word} {link} {crop}", "label": aspect}
        for aspect, word in slang.items()
        for link in ("for", "in", "of", "needed by")
        for crop in crops
    ]
    trained = qa.models.train("router", write("slang.jsonl", rows))
    assert trained.to_dict()["answering"], trained.card.scores["verdict"]
    qa.refresh()
    assert [qa.ask(text).intent.aspect for text in ("zorp for barley", ASKED[1])] == ["irrigation", "control"]


def test_the_general_check_notices_a_spoilt_model(qa, models, tmp_path):
    home = qa.models.home()
    run = Run(home, TrainOptions(), tmp_path)
    spoilt = continuing.Continuation(Path(models.embedder), Frozen(run, run.shared_encoder))
    torch.nn.init.ones_(spoilt.network.correction.bias)
    spoilt.export(spoilt.card, tmp_path / "spoilt")
    check = checks.GeneralCheck(home, models)
    assert check.harm(models) is None
    assert "similarity" in check.harm(replace(models, embedder=str(tmp_path / "spoilt")))


def test_a_running_system_answers_throughout_activations_and_rollbacks(archive_of, copied, models):
    server = archive_of("aphid control in mustard")
    first, done = server.ready(), []

    def keep_asking():
        statuses = set()
        while not done:
            statuses.add(server.ask(ASKED[0]).status)
        return statuses

    with QASystem(server.home) as admin, ThreadPoolExecutor(1) as pool:
        asking = pool.submit(keep_asking)
        try:
            for version in ("embedder-a", "embedder-b"):
                admin.models.add(copied("embedder", version))
                admin.models.activate(version)
            server.refresh()
            assert Path(server.engine.models.embedder).name == "embedder-b"
            assert server.engine.store.catalogue.id != first.store.catalogue.id
            with pytest.raises(AgriqaError, match="is active"):
                admin.models.registry.remove("embedder-b")
            assert admin.models.rollback() == {"embedder": "embedder-a"}
            assert admin.models.rollback() == {"embedder": None}
            server.refresh()
        finally:
            done.append(True)
        assert asking.result() == {"answered"}
        with pytest.raises(AgriqaError, match="nothing to roll back"):
            admin.models.rollback()
    assert server.engine.models == models
    # Two editions were built after it, but the first was being served, and so was kept.
    assert server.engine.store.catalogue.id == first.store.catalogue.id
