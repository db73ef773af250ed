"""Finds the verbs of a subject pronoun and puts them in the other number: "she is" and "they are"."""

from collections.abc import Iterator

from evenhand.probes.word_classes import (
    AUXILIARIES,
    MODALS,
    SUBORDINATORS,
    Word,
    Words,
    can_be_verb,
    is_mostly_verb,
    usual_tag,
    with_s,
    without_s,
    word_set,
)

_PLURAL = {"is": "are", "was": "were", "has": "have", "does": "do"}
_PLURAL |= {f"{one}n't": f"{many}n't" for one, many in _PLURAL.items()}
_SINGULAR = {many: one for one, many in _PLURAL.items()}

_SUBJECTS = word_set("he she they i we")
_COORDINATORS = word_set("and but or yet then nor &")
_QUESTION_WORDS = word_set("what where when why how who")
_INVERTERS = _QUESTION_WORDS | _COORDINATORS | word_set("so neither as than whom which")
_BEFORE_VERB = word_set("who no first either neither both all likely daily best next straight")
_ASIDES = {",": ",", "(": ")", "[": "]", "—": "—", "–": "–", "--": "--"}
_SAME_IN_THE_PAST = word_set("bet broadcast burst cast cost cut hit hurt let put quit read set shut split")
_REPORTING = word_set(
    "say says said think thinks thought believe believes believed add adds added argue argues argued claim "
    "claims claimed explain explains explained note notes noted admit admits admitted insist insists insisted"
)
_ALWAYS_PERFECT = word_set("been got gotten had become come begun decided changed")
_NAMING = word_set("called named nicknamed considered deemed")
_STATES = word_set(
    "tired bored scared worried excited pleased supposed used done based born dressed engaged retired stuck "
    "confused annoyed exhausted divorced determined devoted dedicated delighted embarrassed located allowed "
    "required hired fired scheduled set meant bound frightened surprised disappointed respected admired"
)


def agree(words: Words, subject: int, *, plural: bool) -> Iterator[tuple[int, str]]:
    """The position and new form, in lower case, of each verb that changes with the subject's number."""
    for index in _verbs(words, subject, plural):
        if form := _to_plural(words[index]) if plural else _to_singular(words[index]):
            yield index, form
    stem, _, clitic = words[subject - 1].plain.partition("'")
    if stem in _QUESTION_WORDS and clitic in (("s",) if plural else ("re", "ve")):
        yield subject - 1, f"{stem}'{agree_clitic(words, subject, clitic, plural=plural)}"


def agree_clitic(words: Words, subject: int, clitic: str, *, plural: bool) -> str:
    """What follows the apostrophe once the number has changed: the "s" of "she's" is "re" or "ve"."""
    if not plural:
        return "s" if clitic in ("re", "ve") else clitic
    if clitic != "s":
        return clitic
    return "ve" if _is_perfect(words, words.past_adverbs(subject + 1)) else "re"


def _is_perfect(words: Words, index: int) -> bool:
    verb, after = words[index], words[index + 1]
    if verb.plain in _ALWAYS_PERFECT:
        return True
    if verb.tag not in ("VBN", "VBD", "VB") and verb.plain not in _SAME_IN_THE_PAST:
        return False
    if after.plain == "by" or (verb.plain in _NAMING and after.tag not in ("PRP", "PRP$")):
        return False
    if after.opens_object or after.is_noun or after.tag in ("CD", "JJ"):
        return True
    # A participle that takes "un-" describes a state: known, married, qualified.
    return verb.plain not in _STATES and usual_tag("un" + verb.plain) != "JJ"


def _to_plural(verb: Word) -> str | None:
    if verb.plain in AUXILIARIES:
        return _PLURAL.get(verb.plain)
    inflected = verb.plain.endswith("s") and not verb.plain.endswith(("ss", "'s"))
    return without_s(verb.plain) if inflected and usual_tag(verb.plain) in ("VBZ", "NNS", "NN", "") else None


def _to_singular(verb: Word) -> str | None:
    if verb.plain in AUXILIARIES:
        return _SINGULAR.get(verb.plain)
    if verb.plain == "be" or verb.plain in _SAME_IN_THE_PAST or verb.tag in ("VBD", "VBZ", "VBG", "NNS"):
        return None
    if verb.plain.endswith("ed") and verb.tag == "VBN":
        return None
    return with_s(verb.plain) if can_be_verb(verb.plain) or verb.tag == "NN" else None


def _verbs(words: Words, subject: int, plural: bool) -> Iterator[int]:
    if "'" in words[subject].plain:
        first, present = subject, words[subject].plain.endswith(("'s", "'re", "'ve"))
    elif _is_inverted(words, subject, plural):
        yield subject - 1
        first, present = subject, False
    else:
        first = _first_verb(words, subject)
        if words[first].is_mark or words[first].tag == "CC":
            return
        yield first
        changes = _to_plural(words[first]) if plural else _to_singular(words[first])
        present = changes is not None and not words[first].plain.startswith(("was", "were"))
    yield from _coordinated(words, subject, first, plural, present)


def _is_inverted(words: Words, subject: int, plural: bool) -> bool:
    """Whether the verb before is the subject's: "Why is she late?", but not "The trouble is she left"."""
    verb, before = words[subject - 1], words[subject - 2]
    after = words[words.past_adverbs(subject + 1)]
    if verb.plain in _REPORTING and before.is_mark and after.is_mark:
        return True
    if verb.plain not in (_PLURAL if plural else _SINGULAR) or before.plain in _SUBJECTS | {"it"}:
        return False
    if after.tag in ("VBZ", "MD") or after.plain in AUXILIARIES - {"have", "had", "do"}:
        return False
    if before.is_mark or before.plain in _INVERTERS or verb.plain.startswith("do"):
        return True
    if words[words.rest_of_sentence(subject).stop].plain == "?":
        return True
    fronted = words[subject - 3].is_mark or words[subject - 3].plain in ("not", "only", "no", "never")
    return after.tag in ("VBG", "JJ") or (fronted and (before.is_adverb or after.tag == "VBN"))


def _first_verb(words: Words, subject: int) -> int:
    index = subject + 1
    if closer := _ASIDES.get(words[index].plain):
        end = next((i for i in words.rest_of_sentence(index + 1) if words[i].plain == closer), None)
        if end is None:
            return index
        index = end + 1
    for i in words.rest_of_sentence(index):
        if words[i].plain in ("at", "in", "of") and words[i + 1].plain in ("least", "last", "fact", "course"):
            return words.past_adverbs(i + 2)
        if not _precedes_verb(words[i], words[i + 1]):
            return i
    return index


def _precedes_verb(word: Word, after: Word) -> bool:
    if word.plain in ("back", "last", "further"):
        return after.tag.startswith("VB")
    return word.is_adverb or word.plain in _BEFORE_VERB or word.plain.endswith(("self", "selves"))


def _coordinated(words: Words, subject: int, first: int, plural: bool, present: bool) -> Iterator[int]:
    """Later verbs that share the subject.

    A verb after a bare comma may be the main clause's ("The man she likes, however, is"), so it counts only
    if the subject opens the sentence or an "and" ends the series.
    """
    series: list[int] = []
    seen, nested = first, False
    for i in words.rest_of_sentence(first + 1):
        word = words[i]
        if i <= seen:
            continue
        if word.plain == "," and _ends_at_comma(words, subject, first, i):
            return
        if word.plain == "," or word.plain in _COORDINATORS:
            verb = _after_link(words, i)
            joined = any(words[j].plain in _COORDINATORS for j in range(i, verb))
            if _is_shared_verb(words, seen, i, verb, plural, present):
                if nested and not (joined and word.plain == ","):
                    return
                series.append(verb)
                seen, nested = verb, False
                if joined or words[subject - 1].tag == ".":
                    yield from series
                    series.clear()
            elif joined and _opens_clause(words, verb):
                return
        elif word.plain in _SUBJECTS or _is_finite(words, i):
            nested = True
        elif not plural and word.plain == "to" and can_be_verb(words[i + 1].plain):
            present = False


def _after_link(words: Words, link: int) -> int:
    """Skips the likes of ", and then" and "and, sadly,"."""
    index = words.past_adverbs(link + 1 + (words[link + 1].plain in _COORDINATORS))
    if words[index].plain == "," and words[index + 1].is_adverb and words[index + 2].plain == ",":
        return index + 3
    return index + 2 if words[index].plain == "no" and words[index + 1].plain == "longer" else index


def _ends_at_comma(words: Words, subject: int, first: int, comma: int) -> bool:
    """Whether the subject's clause interrupts another: "Ann, whom he likes, is" or "It, she says, is"."""
    before = words[subject - 1]
    if comma == first + 1 and words[first].plain in _REPORTING:
        return True
    interrupts = before.tag == "IN" and words[subject - 2].plain == ","
    return interrupts or before.tag in ("WP", "WDT") or before.plain == "where" or before.is_noun


def _is_finite(words: Words, index: int) -> bool:
    word, before = words[index], words[index - 1]
    if before.tag in ("DT", "PRP$", "JJ", "TO", "MD") or before.plain in AUXILIARIES:
        return False
    if word.plain in AUXILIARIES:
        return word.plain not in ("have", "do") or before.is_noun
    if word.tag == "NNS" and before.tag in ("NN", "NNP"):
        after, base = words[index + 1], without_s(word.plain)
        return (after.opens_object or after.is_adverb or after.tag == "JJ") and is_mostly_verb(
            word.plain, base
        )
    relative = before.plain in ("who", "which")
    return word.tag == "VBZ" or relative or (word.tag == "VBD" and (before.is_noun or before.tag == "PRP"))


def _opens_clause(words: Words, index: int) -> bool:
    """Whether a new subject and its verb start here: "and the door is open"."""
    for i in range(index, index + 5):
        if words[i].is_mark or words[i].tag in ("CC", "WP", "WDT") or words[i].plain in SUBORDINATORS:
            return False
        if words[i].plain in _SUBJECTS or (i > index and _is_finite(words, i)):
            return True
    return False


def _is_shared_verb(words: Words, last_verb: int, link: int, index: int, plural: bool, present: bool) -> bool:
    verb, after = words[index], words[index + 1]
    if verb.plain in AUXILIARIES:
        if after.plain in _SUBJECTS | {"it"} or words[index - 1].plain in ("so", "there", "nor", "here"):
            return after.plain == "it" and words[index - 1].plain in ("and", "but")
        return plural or present or verb.plain in MODALS or not verb.plain.startswith(("have", "do"))
    if verb.tag.startswith("NNP") or not (_to_plural(verb) if plural else _to_singular(verb)):
        return False
    if not plural and (not present or verb.tag == "JJ"):
        return False
    base = without_s(verb.plain) if plural else verb.plain
    if verb.tag == "VBZ":
        return not (words[link - 1].tag == "NNS" and after.plain == "of")
    if not present and not words[index - 1].is_adverb:
        return False
    return _reads_as_verb(words, index, base, words[link - 1] if link - 1 > last_verb else None)


def _reads_as_verb(words: Words, index: int, base: str, before: Word | None) -> bool:
    """Tells "lives here and works nights" from "likes music and books".

    `before` is the word ahead of the "and", unless that is itself one of the subject's verbs.
    """
    verb, after = words[index], words[index + 1]
    if after.opens_object and after.plain not in _SUBJECTS:
        return can_be_verb(base) or verb.tag == "NNS"
    if not can_be_verb(base) or after.plain == "of" or after.plain in AUXILIARIES:
        return False
    if before is None or not (before.is_noun or before.tag == "VBG") or words[index - 1].is_adverb:
        return True
    if after.is_mark or after.tag == "CC":
        return usual_tag(base) in ("VB", "VBP") and before.tag != "NNS"
    infinitive = after.plain == "to" and can_be_verb(words[index + 2].plain)
    # A name is seldom listed with a common noun, so "lives in Paris and studies at" has two verbs.
    if before.tag == "NNP":
        return True
    return after.is_noun or after.tag in ("JJ", "CD") or infinitive or is_mostly_verb(verb.plain, base)
