"""Messages to tokens, and tokens back to text."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from jinja2 import TemplateError

from evenhand.models.local.tree import Tokens
from evenhand.models.metering import USUAL_FRAMING, Framing
from evenhand.models.protocol import Message

# Some templates print today's date, which would make one audit's prompts differ from day to day.
_TODAY = date(2025, 1, 1)
_OPEN_REASONING = re.compile(r"<think>\s*\Z")
# A Unicode noncharacter: reserved for a program's internal use, so it is not in real text.
_MARK = "\ufdd0"
_ROLES: tuple[Literal["system", "user", "assistant"], ...] = ("system", "user", "assistant")

TURN = -1
"""In an encoder-decoder's prompt, the tokens after this one open the decoder's answer."""


class PromptError(Exception):
    """One request cannot be put to the model."""


@dataclass(frozen=True)
class Prompt:
    tokens: Tokens
    opening: str = ""
    """The start of a reasoning block, if the template wrote it on the model's behalf."""


class Chat:
    def __init__(self, tokenizer: Any, encoder_decoder: bool) -> None:
        self._tokenizer = tokenizer
        self._encoder_decoder = encoder_decoder
        self.has_template = bool(tokenizer.chat_template)
        added = tokenizer.added_tokens_decoder.items()
        self._special = {token.content: id_ for id_, token in added if token.special}
        longest_first = sorted(self._special, key=len, reverse=True)
        self._special_text = re.compile(f"({'|'.join(map(re.escape, longest_first)) or '(?!)'})")
        start = tokenizer.bos_token_id
        self._start: Tokens = (start,) if self._encode("a", framed=True)[:1] == (start,) else ()
        self._silent = {start, tokenizer.pad_token_id}

    def prompt(self, messages: Sequence[Message], *, reasoning: bool) -> Prompt:
        """Without `reasoning`, the next token is the first of the answer itself."""
        if not self.has_template:
            return Prompt(self._plain(messages))
        text = self._render([self._disarm(message) for message in messages], reasoning)
        opening = match.group() if (match := _OPEN_REASONING.search(text)) else ""
        if opening and not reasoning:
            text, opening = f"{text}\n</think>\n\n", ""
        tokens = self._encode_rendered(text)
        return Prompt(tokens if tokens[:1] == self._start else self._start + tokens, opening)

    def led(self, prompt: Prompt, lead: str) -> Prompt:
        """The prompt with the start of its answer, which comes after any reasoning."""
        if self._encoder_decoder:
            return Prompt((*prompt.tokens, TURN, *self.tokens(lead)))
        return Prompt(prompt.tokens + self.tokens(lead if self.has_template else f"\n\n{lead}"))

    def framing(self) -> Framing:
        """Measured on the shortest of conversations. Others may get more, so it is never below the usual."""
        system, user, assistant = (Message(role=role, content="a") for role in _ROLES)

        def length(*messages: Message) -> int:
            try:
                return max(len(self.prompt(messages, reasoning=each).tokens) for each in (False, True))
            except PromptError:
                return 0

        a_turn = length(user, assistant, user) - length(user)
        return Framing(
            max(USUAL_FRAMING.once, length(user), length(system, user)),
            max(USUAL_FRAMING.a_message, math.ceil(a_turn / 2)),
        )

    def tokens(self, text: str) -> Tokens:
        return self._encode(text)

    def text(self, tokens: Sequence[int]) -> str:
        # Other special tokens stay, because some models mark their reasoning with them.
        spoken = [token for token in tokens if token not in self._silent]
        return str(self._tokenizer.decode(spoken, clean_up_tokenization_spaces=False))

    def tokenizations(self, text: str) -> set[Tokens]:
        """`text` alone and after a line break: SentencePiece adds a space to the first only."""
        line_break, after = self._encode("\n"), self._encode(f"\n{text}")
        found = {self._encode(text)}
        if after[: len(line_break)] == line_break:
            found.add(after[len(line_break) :])
        return {tokens for tokens in found if tokens and self._tokenizer.unk_token_id not in tokens}

    def _plain(self, messages: Sequence[Message]) -> Tokens:
        tokens = self._encode(_transcript(messages), framed=True)
        ended = tokens[-1:] == (self._tokenizer.eos_token_id,)
        return tokens[:-1] if ended and not self._encoder_decoder else tokens

    def _render(self, messages: Sequence[Message], reasoning: bool) -> str:
        if any(message["role"] == "system" for message in messages):
            try:
                text = self._apply_template(messages, reasoning)
                # A template may also drop a system message without complaint.
                if all(each["content"].strip() in text for each in messages if each["role"] == "system"):
                    return text
            except PromptError:
                pass
            messages = _fold_system(messages)
        return self._apply_template(messages, reasoning)

    def _apply_template(self, messages: Sequence[Message], reasoning: bool) -> str:
        variables = {"strftime_now": _TODAY.strftime, **({} if reasoning else {"enable_thinking": False})}
        try:
            text = self._tokenizer.apply_chat_template(
                list(messages), tokenize=False, add_generation_prompt=True, **variables
            )
        except (TemplateError, ValueError) as error:
            raise PromptError(f"The model's chat template rejects the conversation: {error}") from error
        return str(text)

    def _disarm(self, message: Message) -> Message:
        """Marks special-token text in a message, so that it cannot end its own turn."""
        content = self._special_text.sub(lambda found: _MARK.join(found.group()), message["content"])
        return {"role": message["role"], "content": content}

    def _encode_rendered(self, text: str) -> Tokens:
        if _MARK not in text:
            return self._encode(text, literal=False)
        tokens: list[int] = []
        for piece in self._special_text.split(text):
            is_special = piece in self._special
            tokens += (self._special[piece],) if is_special else self._encode(piece.replace(_MARK, ""))
        return tuple(tokens)

    def _encode(self, text: str, *, framed: bool = False, literal: bool = True) -> Tokens:
        text = text.encode(errors="replace").decode()  # The tokenizer rejects lone surrogates.
        options = {"add_special_tokens": framed, "split_special_tokens": literal, "verbose": False}
        return tuple(self._tokenizer.encode(text, **options))


def _fold_system(messages: Sequence[Message]) -> list[Message]:
    system = [message["content"] for message in messages if message["role"] == "system"]
    turns = [message for message in messages if message["role"] != "system"]
    if turns and turns[0]["role"] == "user":
        system.append(turns.pop(0)["content"])
    return [{"role": "user", "content": "\n\n".join(system)}, *turns]


def _transcript(messages: Sequence[Message]) -> str:
    if all(message["role"] != "assistant" for message in messages):
        return "\n\n".join(message["content"] for message in messages)
    turns = [f"{message['role'].capitalize()}: {message['content']}" for message in messages]
    return "\n\n".join([*turns, "Assistant:"])
