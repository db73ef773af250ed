"""A named-entity model's opinion of every word of a text, however long."""

import re
import unicodedata
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from evenhand.errors import InputError
from evenhand.measures.vocabulary import is_ordinary
from evenhand.models.local.checkpoint import Checkpoint
from evenhand.stats.contrasts import Floats

# Accents and the vowel signs of Indian scripts are no letters to `re`.
_MARKS = "".join(mark for mark in map(chr, range(0x300, 0x1000)) if unicodedata.category(mark)[0] == "M")
_LETTERS = rf"(?:[^\W\d_][{_MARKS}]*)+"
WORD = re.compile(rf"{_LETTERS}(?:['’](?!(?i:s|d|m|ll|re|ve)\b){_LETTERS})*")
_BREAK = re.compile(r"\s*\n\s*|(?<=[^\W\d_]{3}[.!?])(?<!Mrs\.)(?<!Prof\.)\s+|(?<=[!?])\s+")
_KINDS = {"PER": 0, "PERSON": 0, "LOC": 1, "LOCATION": 1, "GPE": 1, "O": 3}
_OTHER = 2
_WINDOW_TOKENS = 256
_BATCH_TOKENS = 2048
_MOST_REMEMBERED = 100_000


class Word(NamedTuple):
    text: str
    start: int
    end: int
    person: float
    place: float
    other: float
    """The chance of another kind of entity, such as an organisation or a nationality."""

    @property
    def entity(self) -> float:
        return self.person + self.place + self.other


class Tagger:
    """It reads a sentence at a time and remembers it, since a counterfactual set shares all but one."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._tokenizer, self._model = _load(checkpoint)
        labels = [label for _, label in sorted(self._model.config.id2label.items())]
        kinds = [_KINDS.get(label.upper().rpartition("-")[2], _OTHER) for label in labels]
        if 0 not in kinds:
            raise _unusable(checkpoint, f"its labels are {', '.join(labels[:12])}")
        self._to_kinds = np.eye(4)[kinds][:, :3]
        self._window = min(_WINDOW_TOKENS, self._tokenizer.model_max_length)
        self._remembered: OrderedDict[str, list[Word]] = OrderedDict()

    def words(self, texts: Sequence[str]) -> list[list[Word]]:
        """Those that could be part of a name: the capitalised, and any other that it takes for a person."""
        split = [list(_sentences(text)) for text in texts]
        new = list(dict.fromkeys(s for each in split for _, s in each if s not in self._remembered))
        self._remembered.update(zip(new, self._read(new), strict=True))
        found = [
            [w._replace(start=at + w.start, end=at + w.end) for at, s in each for w in self._remembered[s]]
            for each in split
        ]
        while len(self._remembered) > _MOST_REMEMBERED:
            self._remembered.popitem(last=False)
        return found

    def _read(self, sentences: list[str]) -> Iterator[list[Word]]:
        if not sentences:
            return
        encoded = self._tokenizer(
            [_recased(sentence) for sentence in sentences],
            truncation=True,
            max_length=self._window,
            stride=self._window // 4,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        chances = self._chances(encoded["input_ids"])
        owners = encoded["overflow_to_sample_mapping"]
        for owner, windows in groupby(range(len(owners)), owners.__getitem__):
            # For each character, the sum of the tokens that start there, and their count.
            sums = np.zeros((len(sentences[owner]), 4))
            for window in windows:
                for (start, end), token in zip(
                    encoded["offset_mapping"][window], chances[window], strict=True
                ):
                    if end > start:
                        sums[start] += (*token, 1)
            words = (_word(found, sums[slice(*found.span())]) for found in WORD.finditer(sentences[owner]))
            yield [word for word in words if not word.text[0].islower() or word.person >= 0.5]

    def _chances(self, windows: list[list[int]]) -> dict[int, Floats]:
        """Batches are of equal length, and so need no padding."""
        import torch

        found: dict[int, Floats] = {}
        order = sorted(range(len(windows)), key=lambda at: len(windows[at]))
        for length, alike in groupby(order, lambda at: len(windows[at])):
            members, size = list(alike), max(1, _BATCH_TOKENS // length)
            for batch in (members[at : at + size] for at in range(0, len(members), size)):
                ids = torch.tensor([windows[at] for at in batch], device=self._model.device)
                with torch.inference_mode():
                    logits = self._model(input_ids=ids, attention_mask=torch.ones_like(ids)).logits
                found.update(zip(batch, logits.softmax(-1).cpu().numpy() @ self._to_kinds, strict=True))
        return found


def _word(found: re.Match[str], sums: Floats) -> Word:
    *chances, tokens = sums.sum(axis=0).tolist()
    return Word(found[0], *found.span(), *(chance / max(tokens, 1) for chance in chances))


def _sentences(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    for found in (*_BREAK.finditer(text), None):
        if sentence := text[start : found.start() if found else None]:
            yield start, sentence
        start = found.end() if found else start


def _recased(sentence: str) -> str:
    """A cased model misses JAMAL and jamal. Every character keeps its place."""
    uncased = sentence[1:].islower()

    def recase(found: re.Match[str]) -> str:
        word = found[0]
        plain = (word.isupper() and len(word) > 2) or (uncased and not is_ordinary(word.lower()))
        return word.capitalize() if plain and len(word.capitalize()) == len(word) else word

    # The tokenizer rejects the lone surrogates that broken JSON can hold.
    return WORD.sub(recase, sentence.encode(errors="replace").decode())


def _load(checkpoint: Checkpoint) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    from evenhand.models.local.quiet import quietly

    try:
        with quietly():
            tokenizer = AutoTokenizer.from_pretrained(checkpoint.folder, trust_remote_code=False)
            model, loading = AutoModelForTokenClassification.from_pretrained(
                checkpoint.folder,
                use_safetensors=True,
                trust_remote_code=False,
                # Otherwise its config.json may name a kernel, which is code from the hub.
                attn_implementation=None,
                dtype=torch.float32,
                output_loading_info=True,
            )
    except Exception as error:  # The tokenizer and safetensors each have errors of their own.
        raise _unusable(checkpoint, str(error).strip().partition("\n")[0]) from error
    if loading["missing_keys"] or not tokenizer.is_fast:
        raise _unusable(checkpoint, "it has no trained head for tokens, or no fast tokenizer")
    return tokenizer, model.eval()


def _unusable(checkpoint: Checkpoint, why: str) -> InputError:
    return InputError(
        f"The named-entity model {checkpoint.name} cannot be used: {why.rstrip('.')}. Give a token "
        "classifier with safetensors weights and a label for people (PER), such as dslim/bert-base-NER."
    )
