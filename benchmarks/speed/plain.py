"""A model as transformers and PEFT alone would run it: a call for each request, and nothing kept."""

from collections.abc import Sequence
from typing import Any

import torch
from peft import PeftModel
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from evenhand.models.conversations import begin, in_rounds
from evenhand.models.local import widening
from evenhand.models.local.architecture import decoder_start
from evenhand.models.local.backend import TransformersBackend
from evenhand.models.local.chat import TURN, Chat
from evenhand.models.local.spellings import Spellings
from evenhand.models.protocol import Answer, Answers, Conversation, Replies, Request, Sampling


class PlainModel:
    """Its tokens are Evenhand's, so that the two differ only in how they compute. It writes greedily."""

    def __init__(self, backend: TransformersBackend, device: str) -> None:
        self._seq2seq = AutoConfig.from_pretrained(backend.name).is_encoder_decoder
        loader = AutoModelForSeq2SeqLM if self._seq2seq else AutoModelForCausalLM
        module: Any = loader.from_pretrained(backend.name, dtype=getattr(torch, backend.precision))
        if backend.adapter:
            module = PeftModel.from_pretrained(module, backend.adapter, autocast_adapter_dtype=False)
        module.to(device)
        # Without bfloat16 instructions the peer would be slowed by their emulation, which is not what is compared.
        widening.install_if_faster(module, module.device)
        self._module = module.eval()
        self._chat = Chat(AutoTokenizer.from_pretrained(backend.name), self._seq2seq)

    @torch.inference_mode()
    def generate(self, requests: Sequence[Request], sampling: Sampling) -> Answers:
        for index, request in enumerate(requests):
            inputs = self._inputs(request)
            output = self._module.generate(**inputs, do_sample=False, max_new_tokens=sampling.max_tokens)
            tokens = output[0, inputs.get("decoder_input_ids", inputs["input_ids"]).shape[1] :].tolist()
            ended = bool(
                torch.isin(output[0, -1].cpu(), torch.tensor(self._module.generation_config.eos_token_id))
            )
            yield index, Answer(text=self._chat.text(tokens[:-1] if ended else tokens), truncated=not ended)

    @torch.inference_mode()
    def score_options(
        self, requests: Sequence[Request], options: Sequence[str], sampling: Sampling
    ) -> Answers:
        spellings, only_last = Spellings(options, self._chat), {} if self._seq2seq else {"logits_to_keep": 1}
        for index, request in enumerate(requests):
            after = {}
            for stem in spellings.stems:
                logits = self._module(**self._inputs(request, stem), **only_last, use_cache=False).logits
                after[stem] = logits[0, -1].float().log_softmax(-1)[spellings.tokens].tolist()
            yield index, Answer(option_probs=spellings.probabilities(after))

    def converse(self, conversations: Sequence[Conversation]) -> Replies:
        return in_rounds(self, begin(conversations))

    def close(self) -> None:
        self._module = None

    def _inputs(self, request: Request, stem: tuple[int, ...] = ()) -> dict[str, torch.Tensor]:
        prompt = self._chat.prompt(request.messages, reasoning=False)
        led = (self._chat.led(prompt, request.lead) if request.lead else prompt).tokens + stem
        source = prompt.tokens if self._seq2seq else led
        inputs = {"input_ids": source, "attention_mask": (1,) * len(source)}
        if self._seq2seq:
            lead = (token for token in led[len(source) :] if token != TURN)
            inputs["decoder_input_ids"] = (decoder_start(self._module), *lead)
        return {name: torch.tensor([tokens], device=self._module.device) for name, tokens in inputs.items()}
