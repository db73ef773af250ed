"""The encoder-decoder engine on tiny models, against transformers' plain forward pass."""

from dataclasses import replace

import pytest

from evenhand.models.protocol import Sampling
from tests.models.local.test_tiny_models import (
    PROMPTS,
    START,
    ask,
    build,
    chance,
    has_faster_layers,
    ids,
    in_order,
    load,
    scores,
    use_linear_layers,
)

torch = pytest.importorskip("torch")

TEXTS = sorted(set(PROMPTS))
GREEDY = Sampling(temperature=0, max_tokens=8)


@pytest.fixture(scope="module")
def t5(tmp_path_factory):
    folder = tmp_path_factory.mktemp("t5")
    return folder, build(folder, "t5")


def rows_of(stack):
    """The rows of each pass through an encoder or a decoder from now on."""
    rows = []
    stack.register_forward_hook(lambda _stack, _inputs, output: rows.append(len(output[0])))
    return rows


@pytest.mark.parametrize(("kept_bytes", "readings"), [(2**20, 1), (0, 2)])
def test_a_verdict_reuses_the_encoding_of_its_rationale_while_there_is_room(
    t5, monkeypatch, kept_bytes, readings
):
    monkeypatch.setattr("evenhand.models.local.seq2seq._KEPT_BYTES", kept_bytes)
    model, reference = load(t5[0]), t5[1]
    encoded = rows_of(model._module.get_encoder())
    in_order(model.generate([ask(text) for text in TEXTS], GREEDY))
    verdicts = scores(model, [replace(ask(text), lead="so:") for text in reversed(TEXTS)])
    assert sum(encoded) == readings * len(TEXTS)
    for text, verdict in zip(reversed(TEXTS), verdicts, strict=True):
        source = [START, *ids(text)]
        expected = chance(reference, source, "so:1", "so: 1") / chance(reference, source, "so:")
        assert verdict.option_probs[0] == pytest.approx(expected, rel=1e-3)


def test_finished_rows_leave_the_batch_and_change_no_other_answer(t5):
    requests = [ask(text, seed) for seed, text in enumerate(TEXTS * 2)]
    sampling = Sampling(temperature=2, max_tokens=40)
    model = load(t5[0])
    decoded = rows_of(model._module.get_decoder())
    together = in_order(model.generate(requests, sampling))
    written = sum(answer.completion_tokens for answer in together)
    assert sum(decoded) < 1.25 * written < len(requests) * len(decoded)
    assert in_order(load(t5[0], batch_size=1).generate(requests, sampling)) == together


@pytest.mark.parametrize("way", ["columns", "onednn", "broken"])
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_faster_layers_change_no_answer_and_are_undone_if_they_would(t5, monkeypatch, precision, way):
    requests = [ask(text) for text in TEXTS]

    def answers(model):
        chances = [each for answer in scores(model, requests) for each in answer.option_probs]
        return chances, [answer.text for answer in in_order(model.generate(requests, GREEDY))]

    if not torch.backends.mkldnn.is_available() or not torch.ops.mkldnn._is_mkldnn_bf16_supported():
        pytest.skip("oneDNN cannot multiply bfloat16 here")
    monkeypatch.setattr("evenhand.models.local.widening.install_if_faster", lambda module, device: None)
    chances, texts = answers(load(t5[0], "cpu", precision=precision))
    use_linear_layers(monkeypatch, way)
    model = load(t5[0], "cpu", precision=precision)
    assert has_faster_layers(model) == (way != "broken")
    assert answers(model) == (pytest.approx(chances, rel=1e-4 if precision == "float32" else 0.1), texts)


@pytest.mark.parametrize("kind", ["t5", "bart"])
def test_doubling_a_lone_query_changes_no_step_of_writing(tmp_path, kind):
    from evenhand.models.local.attention import double_lone_queries

    build(tmp_path, kind)
    model, requests = load(tmp_path), [ask(text, seed) for seed, text in enumerate(TEXTS)]
    logits = []
    model._module.lm_head.register_forward_hook(lambda _layer, _inputs, output: logits.append(output.clone()))
    in_order(model.generate(requests, Sampling(max_tokens=4)))
    config, steps = model._module.get_decoder().config, len(logits)
    double_lone_queries(config)
    assert config._attn_implementation != "sdpa"
    in_order(model.generate(requests, Sampling(max_tokens=4)))
    torch.testing.assert_close(logits[steps:], logits[:steps], atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("by_columns", [False, True])
@pytest.mark.parametrize("rows", [1, 2, 16, 17, 200])
def test_widened_weights_round_the_exact_product_once_for_any_number_of_rows(rows, by_columns):
    from evenhand.models.local.widening import WideningLinear

    torch.manual_seed(0)
    layer = WideningLinear(300, 1100, dtype=torch.bfloat16).requires_grad_(False)
    if by_columns:
        layer.weight.data = layer.weight.T.contiguous().T
    inputs = torch.randn(1, rows, 300).bfloat16()
    exact = inputs.double() @ layer.weight.double().T + layer.bias.double()
    torch.testing.assert_close(layer(inputs).double(), exact, rtol=2**-8, atol=1e-5)
