import copy

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModelForSeq2SeqLM

from poda_hf import PodaTrainer
from poda_hf.models.adapters import with_adapter
from poda_hf.trainers import base, sparsity
from poda_hf.trainers.settings import training_arguments
from tests.tiny import BY_HEART, RECORDS

BATCH = {"input_ids": torch.arange(5, 23).view(2, 9), "labels": torch.arange(30, 40).view(2, 5)}


@pytest.fixture
def always_sparse(monkeypatch):
    """Half of a random model's neurons fire, which is too many."""
    monkeypatch.setattr(sparsity, "_DENSEST", 1)


def loss_and_gradients(model):
    loss = model.train()(**BATCH).loss
    loss.backward()
    return loss, {name: weight.grad for name, weight in model.named_parameters() if weight.requires_grad}


@pytest.mark.parametrize("densest", [0, 1])
@pytest.mark.parametrize("rank", [0, 4])
def test_the_loss_and_gradients_are_the_stock_models(backbone, monkeypatch, rank, densest):
    monkeypatch.setattr(sparsity, "_DENSEST", densest)
    stock = AutoModelForSeq2SeqLM.from_pretrained(backbone("t5"), dropout_rate=0.0)
    if rank:
        stock = with_adapter(stock, rank)
        for name, weight in stock.named_parameters():
            if "lora_B" in name:
                torch.nn.init.normal_(weight, std=0.1)
    ours = copy.deepcopy(stock)
    sparsity.skip_silent_neurons(ours)
    assert sum(isinstance(module, sparsity._Down) for module in ours.modules()) == 4
    torch.testing.assert_close(loss_and_gradients(ours), loss_and_gradients(stock))


def test_dropout_drops_its_share_of_the_firing_neurons():
    torch.manual_seed(0)
    neurons = (torch.rand(100, 3000) < 0.03).float().requires_grad_()
    kept = sparsity._Dropout(0.5)(neurons)
    kept.sum().backward()
    assert kept[neurons == 0].count_nonzero() == 0
    assert kept.unique().tolist() == [0, 2]
    assert kept.sum().item() == pytest.approx(neurons.sum().item(), rel=0.05)
    assert torch.equal(neurons.grad, kept)


@pytest.mark.parametrize("sparse_first", [False, True])
def test_a_run_resumes_whichever_way_it_began(backbone, tmp_path, monkeypatch, always_sparse, sparse_first):
    def weights(folder, sparse, checkpoint=None):
        monkeypatch.setattr(base, "skip_silent_neurons", sparsity.skip_silent_neurons if sparse else id)
        own = {
            "method": "poda",
            "max_steps": 4,
            "save_strategy": "steps",
            "save_steps": 2,
            "save_total_limit": 2,
        }
        args = training_arguments(BY_HEART | own | {"output_dir": str(folder), "learning_rate": 1e-3})
        PodaTrainer(backbone("t5"), args, train_dataset=RECORDS).train(checkpoint)
        return load_file(folder / "checkpoint-4/model.safetensors")

    whole = weights(tmp_path / "whole", sparse_first)
    resumed = weights(tmp_path / "resumed", not sparse_first, str(tmp_path / "whole/checkpoint-2"))
    torch.testing.assert_close(resumed, whole, atol=1e-4, rtol=0)
