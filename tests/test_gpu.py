import json

import pytest

import poda_hf
from poda_hf.models.facts import RunFacts
from poda_hf.trainers.run import train_model
from tests.tiny import BACKBONE_OF, BY_HEART, RECORDS, spans

pytestmark = pytest.mark.gpu

TEXTS = [row["text"] for row in RECORDS]
GOLD = [spans(row["entities"]) for row in RECORDS]
ON_CUDA = BY_HEART | {"use_cpu": False, "bf16": True}


def found(model, **options):
    return list(map(spans, poda_hf.pipeline(model, **options)(TEXTS)))


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
@pytest.mark.parametrize("method", [*BACKBONE_OF, "committee", "judged"])
def test_cuda_agrees_with_the_cpu(trained, method, precision):
    model = trained(method)
    assert found(model, device="cuda", precision=precision) == found(model, device="cpu", precision="fp32")


@pytest.mark.parametrize("method", BACKBONE_OF)
def test_what_cuda_learns_in_bf16_the_cpu_knows(backbone, tmp_path, method):
    own = {"method": method, "model_name_or_path": backbone(BACKBONE_OF[method]), "output_dir": str(tmp_path)}
    train_model(ON_CUDA | own, RECORDS)
    assert found(tmp_path, device="cpu") == GOLD


def test_a_judged_committee_teaches_a_student_on_cuda(backbone, tmp_path):
    tagger = {"model_name_or_path": backbone("roberta")}
    own = {
        "members": json.dumps({"only": tagger}),
        "judge_model": backbone("masked"),
        "lookalike_model": backbone("masked"),
        "student": json.dumps(tagger),
        "output_dir": str(tmp_path),
    }
    train_model(ON_CUDA | own, RECORDS, unlabeled=RECORDS)
    assert RunFacts.load(tmp_path).teacher.members
    assert len(found(tmp_path, device="cuda")) == len(TEXTS)
