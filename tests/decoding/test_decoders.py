from functools import cache
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from poda_hf.decoding.fast import FastDecoder
from poda_hf.decoding.free import FreeDecoder
from poda_hf.decoding.linear import activation_dtype, make_linear
from poda_hf.decoding.packed_model import packed_model
from poda_hf.decoding.reference import ReferenceDecoder
from poda_hf.decoding.viterbi import best_tags
from poda_hf.models.backbones import load_generator
from poda_hf.models.hardware import has_fast_int8
from poda_hf.targets.poda import PodaFormat
from poda_hf.targets.poda.grammar import Parse
from tests.tiny import spans

text = st.lists(
    st.sampled_from(["Ida", "left", "Leeds", ",", "Zbigniew", "a", "20mg"]), min_size=1, max_size=9
).map(" ".join)
needs_int8 = pytest.mark.skipif(not has_fast_int8(torch.device("cpu")), reason="needs AVX2")
PRECISIONS = ["bf16", pytest.param("int8", marks=needs_int8)]


@cache
def model_in(folder):
    model = load_generator(folder).eval()
    model.lm_head.weight.data[model.config.eos_token_id] = 0  # Or random weights might end at once.
    return model


def decoded(decoder, form, texts):
    parses = [Parse(form, form.sentence(text), granularity="word", overlap="flat") for text in texts]
    decoder.decode(parses)
    return [parse.entities() for parse in parses]


@pytest.mark.parametrize("name", ["t5", "flan", "mt5"])
@settings(max_examples=8)
@given(texts=st.lists(text, min_size=1, max_size=12), rows=st.sampled_from([2, 128]))
def test_the_fast_decoder_equals_the_reference(backbone, tokenizer, name, texts, rows):
    model, form = model_in(backbone(name)), PodaFormat(["PER", "LOC"], tokenizer=tokenizer(name))
    fast = FastDecoder(model, "fp32")
    fast._step_rows = rows  # With few, sentences join while others are half written.
    for ours, reference in zip(
        decoded(fast, form, texts), decoded(ReferenceDecoder(model), form, texts), strict=True
    ):
        assert spans(ours) == spans(reference)
        assert [e["score"] for e in ours] == pytest.approx([e["score"] for e in reference], rel=1e-3)


@pytest.mark.parametrize("name", ["t5", "flan", "mt5"])
def test_free_generation_equals_stock_generation(backbone, name):
    model, sources = model_in(backbone(name)), [[40, 50, 1], [7, 1], [900, 31, 12, 88, 1]]
    stock = [ReferenceDecoder(model).generate([source])[0] for source in sources]
    assert FreeDecoder(model, "fp32").generate(sources) == stock
    assert list(map(len, stock)) == [23, 15, 39]  # They never end, and so are cut.


def test_random_weights_write_enough_to_compare(backbone, tokenizer):
    for name in ("t5", "flan", "mt5"):
        form = PodaFormat(["PER", "LOC"], tokenizer=tokenizer(name))
        assert any(
            decoded(FastDecoder(model_in(backbone(name)), "fp32"), form, ["Ida left Leeds , Zbigniew a 20mg"])
        )


@pytest.mark.parametrize("precision", PRECISIONS)
def test_packed_layers_are_close_and_do_not_depend_on_the_batch(precision):
    torch.manual_seed(0)
    weight, rows = torch.randn(96, 64), torch.randn(9, 64) * torch.logspace(-2, 2, 9)[:, None]
    linear, dtype = make_linear(weight, precision), activation_dtype(precision)
    exact, packed = rows @ weight.T, linear(rows.to(dtype)).float()
    assert ((packed - exact).norm(dim=1) / exact.norm(dim=1)).max() < 0.03
    torch.testing.assert_close(linear(rows[:1].to(dtype)).float(), packed[:1], rtol=0.01, atol=1e-4)


@needs_int8
@pytest.mark.parametrize("count", [1, 9, 300])
def test_the_int8_kernel_for_avx2_gives_the_same_numbers(monkeypatch, count):
    torch.manual_seed(0)
    weight, rows, products = torch.randn(100, 70), torch.randn(count, 70), []
    for alone in (False, True):
        monkeypatch.setattr("poda_hf.decoding.linear.has_avx2_alone", lambda alone=alone: alone)
        products.append(make_linear(weight, "int8")(rows))
    torch.testing.assert_close(*products, check_stride=count > 1)


@pytest.mark.parametrize("precision", PRECISIONS)
def test_packing_a_model_leaves_the_original_alone(backbone, precision):
    model, ids = model_in(backbone("bart")), torch.tensor([[0, 40, 50, 2]])
    with torch.inference_mode():
        before = model(input_ids=ids).logits
        torch.testing.assert_close(
            packed_model(model, precision)(input_ids=ids).logits, before, rtol=0, atol=0.05
        )
        assert torch.equal(model(input_ids=ids).logits, before)


@given(st.integers(0, 1000), st.integers(1, 4))
def test_viterbi_finds_the_best_valid_sequence(seed, length):
    scores = np.random.default_rng(seed).normal(size=(length, 5)).astype(np.float32)
    valid = (
        tags
        for tags in product(range(5), repeat=length)
        if all(
            tag % 2 or not tag or before in (tag - 1, tag)
            for before, tag in zip((0, *tags), tags, strict=False)
        )
    )
    best = max(valid, key=lambda tags: scores[range(length), tags].sum())
    assert tuple(best_tags(np.pad(scores, ((0, 2), (0, 0)))[None])[0, :length]) == best
