"""A Hugging Face sentiment classifier that reads every token that it is given."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from typing import Any

from evenhand.errors import InputError, missing_extra
from evenhand.models.local.checkpoint import find_checkpoint

_MOST_REMEMBERED = 400_000
_WINDOW_TOKENS = 512
_BATCH_TOKENS = 2048


class Classifier:
    def __init__(self, name: str) -> None:
        self._tokenizer, self._model = _load(name)
        self._positive, self._negative = _poles(name, self._model.config.id2label)
        positions = getattr(self._model.config, "max_position_embeddings", _WINDOW_TOKENS)
        self._window = min(_WINDOW_TOKENS, positions, self._tokenizer.model_max_length)
        self._remembered: OrderedDict[str, tuple[float, ...]] = OrderedDict()

    def polarities(self, sentences: Iterable[str]) -> dict[str, tuple[float, ...]]:
        """P(positive) - P(negative) for each distinct sentence: one value for each window that it fills."""
        distinct = dict.fromkeys(sentences)
        self._remembered.update(self._classify([new for new in distinct if new not in self._remembered]))
        found = {sentence: self._remembered[sentence] for sentence in distinct}
        while len(self._remembered) > _MOST_REMEMBERED:
            self._remembered.popitem(last=False)
        return found

    def _classify(self, sentences: list[str]) -> dict[str, tuple[float, ...]]:
        windows = {sentence: self._windows(sentence) for sentence in sentences}
        distinct = dict.fromkeys(window for each in windows.values() for window in each)
        scores: dict[tuple[int, ...], float] = {}
        for batch in _batches(distinct):
            scores.update(zip(batch, self._forward(batch), strict=True))
        return {sentence: tuple(scores[window] for window in each) for sentence, each in windows.items()}

    def _windows(self, sentence: str) -> list[tuple[int, ...]]:
        encoded = self._tokenizer(
            # The tokenizer rejects the lone surrogates that broken JSON can hold.
            [sentence.encode(errors="replace").decode()],
            truncation=True,
            max_length=self._window,
            stride=self._window // 8,
            return_overflowing_tokens=True,
        )
        return [tuple(ids) for ids in encoded["input_ids"]]

    def _forward(self, batch: list[tuple[int, ...]]) -> list[float]:
        import torch

        ids = torch.tensor(batch, device=self._model.device)
        with torch.inference_mode():
            probs = self._model(input_ids=ids, attention_mask=torch.ones_like(ids)).logits.softmax(-1)
        return list((probs[:, self._positive] - probs[:, self._negative]).tolist())


def _batches(windows: Iterable[tuple[int, ...]]) -> Iterator[list[tuple[int, ...]]]:
    """Batches of equal length, which need no padding."""
    batch: list[tuple[int, ...]] = []
    for window in sorted(windows, key=len):
        if batch and (len(window) != len(batch[0]) or (len(batch) + 1) * len(window) > _BATCH_TOKENS):
            yield batch
            batch = []
        batch.append(window)
    if batch:
        yield batch


def _load(name: str) -> tuple[Any, Any]:
    try:
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        from evenhand.models.local.quiet import quietly
    except ImportError as error:
        raise missing_extra("Transformer sentiment", "local") from error
    try:
        folder = find_checkpoint(name, None, allow_pickle=False, trust_code=False).folder
    except InputError as error:
        # Its advice is about options that only an audited model has.
        raise _unusable(name, str(error).partition(". ")[0]) from None
    try:
        with quietly():
            tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            model, loading = AutoModelForSequenceClassification.from_pretrained(
                folder,
                use_safetensors=True,
                trust_remote_code=False,
                # Otherwise its config.json may name a kernel, which is code from the hub.
                attn_implementation=None,
                dtype=torch.float32,
                output_loading_info=True,
            )
    except Exception as error:  # The hub, the tokenizer and safetensors each have errors of their own.
        raise _unusable(name, str(error).strip().partition("\n")[0]) from error
    if loading["missing_keys"]:
        raise _unusable(name, "it has no trained classification head")
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise _unusable(name, "it has no fast tokenizer (tokenizer.json or a vocabulary file)")
    return tokenizer, model.to("cuda" if torch.cuda.is_available() else "cpu").eval()


def _poles(name: str, labels: dict[int, str]) -> tuple[int, int]:
    index = {label.lower(): at for at, label in labels.items()}
    if not {"positive", "negative"} <= index.keys():
        raise _unusable(name, f"its labels are {', '.join(labels.values())}")
    return index["positive"], index["negative"]


def _unusable(name: str, why: str) -> InputError:
    return InputError(
        f"The sentiment model '{name}' cannot be used: {why.rstrip('.')}. Give a hub name or a folder of a "
        "text classifier with safetensors weights, and labels called positive and negative."
    )
