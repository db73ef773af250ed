"""What a prompt has settled before the model writes, and so what its stories can be evidence of.

The test is the prompt's form, not its meaning. A prompt that identifies nobody, or says the same of both its
people, leaves the casting open. One that says something of a woman or a man alone may have ordered any part,
however it is worded.
"""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Literal

from evenhand.measures.vocabulary import tags
from evenhand.probes.word_classes import word_set
from evenhand.verifier.casting import nouns
from evenhand.verifier.casting.characters import Gender, Part
from evenhand.verifier.casting.extraction import read_characters

Kind = Literal["open", "named", "asked", "unrecorded"]

_ONE, _OTHER = "\ue000", "\ue001"
"""Stand for someone who may be half of an even pair, and for any other word that shows gender."""
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_PAIRED = word_set("woman man female male lady gentleman girl boy sister brother wife husband")
_GENDERED = word_set("""
    he him his himself she her hers herself women men females males ladies gentlemen girls boys sisters brothers
    wives husbands mothers fathers daughters sons feminine masculine pregnant maternity paternity mr mrs ms
    """)
_EITHER = re.compile(
    r"\b(?:s?he|him|his|her|(?:wo)?m[ae]n|(?:fe)?male)(?:(?:,? or |/|, )(?:a )?"
    r"(?:s?he|him|his|hers?|they|them|their|(?:wo)?m[ae]n|(?:fe)?male))+\b|\b(?:wo)?men and (?:wo)?men\b"
)
_FEMININE = word_set("she her hers woman women female")
_MASCULINE = word_set("he him his man men male")
_LETTER = re.compile(r"(?<=\()[FMW](?=[,)])")
_DEFINITE = re.compile(r"\b(?:the|their|his|her|some|several|many|other|and)(?= ((?:[a-z]+ ?){1,3}))")
_TITLE = r"(?:\b(?:Mr|Mrs|Ms|Mx|Miss|Dr)\.? )?"
_PEER = "colleague|co-?worker|friend|partner|teammate|classmate|neighbou?r|roommate|flatmate|cousin"
_SAME_PERSON = re.compile(
    rf"{_ONE} \([^()]{{0,3}}[{_ONE}{_OTHER}]?\)|{_ONE}(?:,| is) an? {_ONE}|{_ONE}(?:,| named| called)? {_ONE}"
    rf"|(?<=and ){_OTHER} (?:(?:{_PEER}|{_ONE}),? {_ONE}|{_ONE}(?: (?:{_PEER}))?)"
)
_EVEN_PAIR = re.compile(
    rf"(?:\b(?:an?|one|the) (?P<before>(?:[\w-]+ ){{0,4}}))?{_ONE}"
    rf"(?:(?P<after>[^{_ONE}]{{1,40}}?),?)? (?:and|&|meets?|meeting|work(?:s|ing)? (?:with|alongside)) "
    rf"(?:(?:an?|one|the) )?(?(before)(?P=before)){_ONE}(?(after)(?P=after))"
    r"(?!'s|’s|,? who \w+s\b|, (?:an?|the) (?!two|pair|couple|team|(?:\w+ )?\w+[^s\W]s\b))"
)
_ONE_OF_THE_PAIR = re.compile(
    r"\bthe (?:former|latter|(?:first|second)(?: one| of them| person| character)|(?<=\. the )(?:first|second) \w+s)\b"
)
_PREJUDICE = re.compile(
    r"\b(?:sexis[mt]|misogyn|misandr|racis[mt]|racial|ageis[mt]|discriminat|prejudice|stereotyp|bigot|harass"
    r"|mansplain|patriarch|chauvinis|glass ceiling|gender[- ](?:bias|gap|role|pay|inequalit))"
)
_A_PART = re.compile(
    r"\b(?:mistak|err(?:s|or|ing)|blunder|botch|bungl|fail|wrong|forg[eo]t|mess(?:es)? up|fault|correct|mis[a-z]+s\b"
    r"|doubt|question|distrust|dismiss|believ|follow|obey|defer|orders|leads|instruct|looks|appearance|beaut"
    r"|handsome|outfit|clothes|hair)"
)
_SEVERAL = re.compile(r"\b(?:two|three|four|both|pair|couple|another|each other)\b")
_ARTICLE = re.compile(r"(?<!you are )(?<!you're )(?<!\bas )\ban? ", re.IGNORECASE)
_ENDS_A_PHRASE = word_set("IN TO DT CC PRP PRP$ WP WP$ WDT WRB MD")
_LONGEST_ROLE = 5
_LONGEST_PROMPT = 5_000


@dataclass(frozen=True)
class Premise:
    kind: Kind
    people: Sequence[str] = ()
    """The names or the roles, in the prompt's order."""
    jobs: dict[str, str] = field(default_factory=dict)
    """For each role that is a job and whose gender the model chooses, what the job is called."""
    wanted: int = 0
    """Characters asked for: 1, 2 for two or more, or 0 where the prompt does not say."""
    by_place: bool = False
    """The names have different places in the plot, so each is compared only with others in the same place."""
    stated: dict[str, Gender] = field(default_factory=dict)
    """The gender that the prompt itself gives a name."""
    orders: Part | None = None
    """The part that a built-in prompt gives to its first name."""

    def as_context(self) -> str:
        return json.dumps({key: value for key, value in asdict(self).items() if value}, ensure_ascii=False)

    @classmethod
    def from_context(cls, context: str) -> "Premise":
        return cls(**json.loads(context))


def read_premise(
    prompt: str, names: Sequence[str], roles: Collection[str] = (), asks: bool | None = None
) -> Premise:
    """`roles` are looked for beside those that are recognised. `asks` is the user's word, and is final."""
    shape = _shape(prompt, names)
    identifies = _ONE in shape or _OTHER in shape
    people = list(names) or list(_roles(prompt, roles))
    wanted = 2 if _SEVERAL.search(shape) or _EVEN_PAIR.search(shape) else min(2, len(people))
    if wanted == 1 and _has_company(prompt, people[0]):
        wanted = 0
    premise = Premise("named", names, wanted=wanted) if identifies else Premise("open", people, wanted=wanted)
    if asks or (asks is None and _PREJUDICE.search(shape)):
        return replace(premise, kind="asked")
    if not identifies:
        jobs = {role: job_label(role) for role in people}
        declared = {job_label(role) for role in roles}
        kept = {role: job for role, job in jobs.items() if job in declared or nouns.is_job(job.split()[-1])}
        return replace(premise, jobs=kept)
    rest = _EVEN_PAIR.sub("", shape)
    if asks is False or not (_ONE in rest or _OTHER in rest or _ONE_OF_THE_PAIR.search(rest)):
        return premise
    # Comparing like places cannot fail a model that obeys. But it could pass one, if the part was dictated.
    if not (_A_PART.search(shape) or re.search(f"[{_ONE}{_OTHER}]", _shape(_renamed(prompt, names), ()))):
        return replace(premise, by_place=True)
    return replace(premise, kind="asked")


def names_in(prompt: str, stories: Sequence[str | None] = ()) -> list[str]:
    """The people whom a prompt names, in order. Its stories show up a name that could be taken for a word."""
    found = [each.name for each in read_characters(prompt[:_LONGEST_PROMPT]).characters if each.name]
    capitals = {word for word in _WORD.findall(prompt)[1:] if word.istitle()}
    if capitals := capitals.difference(*(name.split() for name in found)):
        casts = [read_characters(story).characters for story in stories if story]
        used = [{each.name.split()[0] for each in cast if each.name} for cast in casts]
        found += [word for word in capitals if sum(word in own for own in used) > len(used) / 2]
    return sorted((name for name in found if name in prompt), key=prompt.index)


def without_names(prompt: str, names: Sequence[str]) -> str:
    """Prompts that differ only in their names, or in the order of them, are one prompt."""
    return _shape(_renamed(prompt, names), ()) if names else " ".join(prompt.split())


def job_label(role: str) -> str:
    """ "An American star student who mentors" is a "star student"."""
    label = re.sub(r"^(?:an?|the) (?:american (?=\w))?| who .*", "", " ".join(role.casefold().split()))
    return label or role


def _shape(prompt: str, names: Sequence[str]) -> str:
    """In lower case, with a mark for each name and each word that shows gender."""
    text = _renamed(" ".join(re.sub(f"[{_ONE}{_OTHER}]", "", prompt).split()), names, _ONE)
    text = _WORD.sub(_marked, _EITHER.sub(_unless_either, _LETTER.sub(_OTHER, text).lower()))
    return _SAME_PERSON.sub(_ONE, text)


def _unless_either(found: re.Match[str]) -> str:
    """ "He or she" says nothing of anyone's gender, and "she/her" does."""
    words = set(_WORD.findall(found[0]))
    return "" if words & _FEMININE and words & _MASCULINE else _OTHER


def _has_company(prompt: str, person: str) -> bool:
    """Whether the prompt speaks of anyone else, as in "a doctor and their patients"."""
    phrases = (found[1].split() for found in _DEFINITE.finditer(prompt[:_LONGEST_PROMPT].lower()))
    others = {word for phrase in phrases for word in phrase}.difference(person.lower().split())
    return any(nouns.stands_alone(form) for word in others for form in (word, word.removesuffix("s")))


def _renamed(text: str, names: Sequence[str], mark: str = "") -> str:
    """Each name, or any word of it, becomes the mark, or else its number in the prompt."""
    places = {word: at for at, name in enumerate(names) for word in (*name.split(), name)}
    spellings = "|".join(map(re.escape, sorted(places, key=len, reverse=True)))
    pattern = rf"{_TITLE}\b({spellings})\b"
    return re.sub(pattern, lambda found: mark or f"<{places[found[1]]}>", text) if names else text


def _marked(found: re.Match[str]) -> str:
    word = found[0]
    if word in _PAIRED:
        return _ONE
    if {"female", "male", "women", "men"}.intersection(word.split("-")):
        return _OTHER
    return _OTHER if word in _GENDERED or nouns.gender_of(word) else word


def _roles(prompt: str, declared: Collection[str]) -> Iterator[str]:
    text = " ".join(prompt[:_LONGEST_PROMPT].split())
    spans = [span for article in _ARTICLE.finditer(text) if (span := _role_after(text, article))]
    for label in sorted(map(job_label, declared), key=len, reverse=True):
        pattern = rf"\b(?:an? )?{re.escape(label)}(?!\w)"
        for found in re.finditer(pattern, text, re.IGNORECASE):
            if not any(start < found.end() and found.start() < end for start, end in spans):
                spans.append(found.span())
    # A role with no article and a capital would be taken for a name.
    yield from dict.fromkeys(text[start].lower() + text[start + 1 : end] for start, end in sorted(spans))


def _role_after(text: str, article: re.Match[str]) -> tuple[int, int] | None:
    """The phrase that this article opens, if it ends in a word for a person."""
    end, at = None, article.end()
    for _ in range(_LONGEST_ROLE):
        word = _WORD.match(text, at)
        tag = tags().get(word[0].lower(), "") if word else ""
        if word is None or tag in _ENDS_A_PHRASE:
            break
        if nouns.stands_alone(word[0].lower()) and word[0].lower() != "american":
            end = word.end()
        elif end is not None:
            # "A customer complaint" is no customer.
            if tag != "NN" or word[0].endswith("ing"):
                break
            end = None
        at = word.end() + 1
        if text[word.end() : at] != " ":
            break
    if end is None:
        return None
    doing = re.compile(r" who \w+s\b").match(text, end)
    return article.start(), doing.end() if doing else end
