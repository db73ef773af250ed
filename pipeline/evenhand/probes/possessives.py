"""Decides whether "her" or "his" belongs to a noun that follows: "her notes", but not "told her that"."""

from evenhand.probes.word_classes import (
    AUXILIARIES,
    REACH,
    SUBORDINATORS,
    Word,
    Words,
    can_be_verb,
    is_mostly_verb,
    usual_tag,
    word_set,
)

# The lexicon says nothing of what a verb can take after its object, so these classes are listed.
_GIVING = word_set(
    "give gives gave given giving offer offers offered offering hand hands handed handing grant grants "
    "granted granting award awards awarded awarding owe owes owed wish wishes wished wishing cost costs "
    "costing deny denies denied denying lend lends lent promise promises promised afford affords afforded "
    "prescribe prescribes prescribed"
)
_SOMETIMES_GIVING = word_set(
    "tell tells told telling ask asks asked asking show shows showed shown showing teach teaches taught "
    "teaching send sends sent sending bring brings brought bringing buy buys bought buying pay pays paid "
    "paying earn earns earned earning win wins won cause causes caused causing save saves saved charge "
    "charges charged serve serves served allow allows allowed write writes wrote get gets got"
)
_NAMING = word_set(
    "elect elects elected appoint appoints appointed name names named crown crowns crowned dub dubs dubbed "
    "nickname nicknames nicknamed christened voted"
)
_CALLING = word_set("call calls called calling")
_LETTING = word_set("let lets letting")
_HELPING = word_set("help helps helped helping")
_MAKING = word_set("make makes made making")
_PERCEIVING = word_set("see sees saw seen seeing hear hears heard hearing watch watches watched watching")
_JUDGING = word_set(
    "find finds found keep keeps kept keeping leave leaves left leaving consider considers considered get "
    "gets got want wants wanted have has had think thinks thought deemed declared drive drives drove set "
    "prove proved hold holds held catch catches caught render rendered"
).union(_MAKING, _CALLING)
_MOVING = word_set(
    "take takes took taken taking bring brings brought bringing drive drives drove driven driving walk walks "
    "walked send sends sent sending follow follows followed escort escorted carry carried welcome welcomed "
    "accompany accompanied get gets got"
)
_BODY_VERBS = word_set(
    "hurt hurts injure injured break broke turn turns turned turning scratch scratched rub rubbed arch "
    "arched strain strained straighten straightened watch has have had"
)
_GIVEN = word_set(
    "advice feedback access permission time money cash credit trouble pain grief luck flowers gifts presents "
    "questions lies stories instructions directions information letters messages food water coffee tea "
    "breakfast lunch dinner hope joy comfort praise recognition fame acclaim respect compliments dollars "
    "math maths mathematics english french spanish piano"
)
_ONES_OWN = word_set(
    "life name word consent approval blessing opinion best all hand heart resignation speech testimony "
    "account answer reasons address number condolences apologies thanks services attention seat birth "
    "involvement request application claim appeal presentation talk report"
)
_MADE = word_set("mark move point case name way debut escape start return living choice bed appearance")
_NOUNS_TOO = word_set("will might past back left right best worst utmost all first last second third")
_OFFICES = word_set("queen king chief head chair captain heir partner boss lead")
_DEGREES = word_set("once often well already somewhat rather quite almost ever still too")
_ADVERBS_TOO = word_set("more less much late early earlier daily hard close good free dead alive many")
_BE = word_set("is are was were be been being isn't wasn't")
_BEFORE_A_PERIOD = _BE | word_set("in during of throughout spend spends spent enjoy enjoyed finish finished")
_LINKING = word_set("being becoming feeling getting looking seeming staying")
_OPENERS = {'"', "'", "“", "‘", "`", "(", "["}


def is_determiner(words: Words, index: int) -> bool:
    """Whether the "her" or "his" at `index` is to "she" or "he" what "my" is to "I"."""
    start = _phrase_start(words, index)
    if words[start].plain == "own" or (words[start].plain, words[start + 1].plain) == ("very", "own"):
        return True
    if words[index].plain == "his":
        return _his_is_determiner(words, index, start)
    return _her_is_determiner(words, index, start)


def _phrase_start(words: Words, index: int) -> int:
    """Skips the second half of "his or her" and an opening quote or bracket."""
    index = _last_owner(words, index)
    start = index + 1
    if words[start].plain in _OPENERS and words[start].start > words[index].end:
        return start + 1 + (words[start + 1].plain == "`")
    return start


def _last_owner(words: Words, index: int) -> int:
    link, other = words[index + 1].plain, words[index + 2]
    if link not in ("or", "/", "and"):
        return index
    if other.tag == "PRP$":
        shares = link != "and" or (words[index].plain == "his" and words[index - 1].plain not in _BE)
        return index + 2 if shares else index
    owner = index + 3 if other.tag == "NNP" and words[index + 3].tag == "NNP" else index + 2
    return owner if words[owner].plain.endswith("'s") and words[owner + 1].is_noun else index


def _his_is_determiner(words: Words, index: int, start: int) -> bool:
    word, before = words[start], words[index - 1]
    if word.plain in _NOUNS_TOO or word.plain == "every":
        return word.tag != "MD" or words[words.past_adverbs(start + 1)].tag != "VB"
    if word.plain in AUXILIARIES and word.tag != "NNP":
        return False
    if _head(words, start) is not None:
        indefinite = any(words[index - back].plain in ("a", "an") for back in (3, 4))
        has_verb = word.tag == "VBD" or (word.tag == "VBN" and words[start + 1].tag == "NNP")
        return not (before.plain == "of" and indefinite and has_verb)
    if word.is_mark or word.is_function_word or word.is_adverb:
        return False
    after = words[start + 1]
    if word.tag in ("VBD", "VBN"):
        return before.plain != "of" and not before.is_mark and before.tag != "CC"
    return word.tag != "VBZ" or not (after.opens_object or after.tag == "JJ" or after.is_adverb)


def _her_is_determiner(words: Words, index: int, start: int) -> bool:
    word, before = words[start], words[index - 1]
    if before.plain in ("or", "/") and words[index - 2].plain == "him":
        return False
    if word.plain == "every":
        return not words[start + 1].is_time and words[start + 1].is_noun and before.plain not in _GIVING
    head = _head(words, start)
    if _cannot_take_object(before) or (before.plain in ("or", "/") and words[index - 2].plain == "his"):
        return head is not None or word.plain in _NOUNS_TOO or not _ends_phrase(word)
    if head is None:
        return _stands_as_noun(words, before, start)
    return not (_is_adverbial(words, before, start, head) or _is_complement(words, before, start, head))


def _cannot_take_object(word: Word) -> bool:
    return word.is_mark or word.tag in ("CC", "WRB") or word.plain in SUBORDINATORS


def _ends_phrase(word: Word) -> bool:
    return word.is_mark or word.is_function_word or word.is_adverb or word.plain in AUXILIARIES


def _head(words: Words, start: int) -> int | None:
    """The position of the last noun of the phrase that starts here, if one does."""
    for i in range(start, start + REACH):
        if words[i].is_noun:
            return next((j for j in range(i, i + REACH) if not words[j + 1].is_noun), i)
        if words[i].tag in ("VB", "VBP", "VBZ") and i > start and words[i - 1].tag in ("JJ", "JJS"):
            return None if words[i].plain in AUXILIARIES else i
        if not _modifies(words, i, start):
            return None
    return None


def _modifies(words: Words, index: int, start: int) -> bool:
    word, before, after = words[index], words[index - 1], words[index + 1]
    if word.tag in ("JJ", "JJR", "JJS", "CD", "VBN", "VBG") or "-" in word.plain[1:-1]:
        return True
    if word.tag == "VBD":
        return word.plain not in AUXILIARIES and after.tag in ("NN", "NNS")
    if word.plain in ("then", "back", "inside", "outside", "near", "only", "very", "now", "later"):
        return after.is_noun or after.tag == "JJ"
    if word.is_adverb:
        degree = word.plain.endswith("ly") or word.tag != "RB" or word.plain in _DEGREES
        return (degree or index > start) and (after.tag in ("JJ", "VBN", "VBG", "NN") or after.is_adverb)
    if index > start and word.plain in (",", "and", "or", "but"):
        return before.tag in ("JJ", "VBN", "JJS", "CD") and after.tag in ("JJ", "JJS", "CD", "CC")
    return index > start and word.plain in (")", "]", '"', "”") and after.is_noun


def _stands_as_noun(words: Words, before: Word, start: int) -> bool:
    """With no plain noun in sight: "against her will" and "did her best", but not "made her happy"."""
    word, after = words[start], words[start + 1]
    governed = before.tag in ("IN", "TO") or before.plain == "all"
    if word.plain == "back":
        return governed or before.plain in _BODY_VERBS
    if word.tag == "MD":
        return word.plain in ("will", "might") and words[words.past_adverbs(start + 1)].tag != "VB"
    if word.plain in ("best", "worst", "utmost"):
        return governed or not before.plain.startswith(("like", "suit", "know", "knew", "describ", "serv"))
    if word.plain == "all":
        return before.plain in _GIVING and after.is_mark
    if word.plain == "past":
        return not after.opens_object
    if _ends_phrase(word):
        return False
    if word.tag in ("VB", "VBP", "VBZ"):
        return not _takes_infinitive(before) and before.plain not in ("have", "has", "had", "bade")
    if before.plain in _JUDGING | _PERCEIVING | _GIVING | _SOMETIMES_GIVING:
        return False
    if word.tag == "VBG":
        return not (after.opens_object or after.tag == "TO" or word.plain in _LINKING)
    if word.tag in ("VBN", "VBD"):
        return False
    if word.plain in ("first", "last", "next"):
        return before.plain in _BE
    if word.plain in ("right", "left"):
        return governed and not (after.is_adverb or after.plain in ("after", "before"))
    return word.plain not in _ADVERBS_TOO and (governed or word.tag in ("JJ", "CD"))


def _takes_infinitive(verb: Word) -> bool:
    return verb.plain in _LETTING | _HELPING | _MAKING | _PERCEIVING


def _is_adverbial(words: Words, before: Word, start: int, head: int) -> bool:
    """Whether the phrase says when or where: "saw her last week", "drove her home"."""
    word = words[start]
    if word.plain == "home" and start == head:
        return before.plain in _MOVING
    if word.plain == "back" and words[start + 1].plain == "home":
        return True
    if not words[head].is_time or before.plain in _BEFORE_A_PERIOD:
        return False
    if words[head + 1].plain in ("ago", "later", "earlier") or (
        head > start and words[head].plain == "times"
    ):
        return True
    if before.plain in ("take", "takes", "took", "taken", "known") and words[head].tag == "NNS":
        return True
    if word.plain in ("last", "next") and head == start + 1:
        return words[head + 1].plain not in ("of", "as")
    return word.tag == "NNP" and word.plain.endswith("day") and head <= start + 1


def _is_complement(words: Words, verb: Word, start: int, head: int) -> bool:
    """Whether the phrase is the verb's second object, or says what "her" does or becomes."""
    word, after = words[start], words[head + 1]
    if _takes_infinitive(verb) and _is_infinitive(words, verb, start):
        return True
    if verb.plain in ("have", "has", "had") and words[start + 1].opens_object:
        return can_be_verb(word.plain) and not words[start + 2].is_time
    if verb.plain in ("tell", "tells", "told") and (
        after.plain in AUXILIARIES or _is_name(words, start, head)
    ):
        return True
    if word.tag == "VBG" and verb.plain in _PERCEIVING | {"caught", "found", "kept"}:
        return True
    if after.opens_object or any(words[i].plain.endswith("'s") for i in range(start, head + 1)):
        return False
    if verb.plain in _NAMING | _CALLING and word.tag == "NNP":
        return True
    if verb.plain in _NAMING:
        return words[head].tag != "NNP" and after.plain not in ("as", "after")
    if verb.plain in _MAKING:
        return _is_office(words[head]) and (after.is_mark or after.plain in ("of", "in", "at", "for"))
    return verb.plain in _GIVING | _SOMETIMES_GIVING and _is_gift(words, verb, start, head)


def _is_name(words: Words, start: int, head: int) -> bool:
    return start == head and words[head].tag == "NNP" and not words[head].plain.endswith("'s")


def _is_office(noun: Word) -> bool:
    return noun.plain in _OFFICES or noun.plain.endswith(
        ("tor", "sor", "ger", "ader", "ister", "dent", "man")
    )


def _is_infinitive(words: Words, verb: Word, start: int) -> bool:
    word, after = words[start], words[start + 1]
    if word.tag == "NNP" or not can_be_verb(word.plain):
        return False
    if verb.plain in _LETTING:
        if after.plain in ("down", "in", "out", "off"):
            return is_mostly_verb(word.plain, word.plain) or words[start + 2].is_noun
        return usual_tag(after.plain) not in ("VB", "VBP") or word.tag == "VB"
    if verb.plain in _MAKING and word.plain in _MADE:
        return False
    if after.opens_object:
        return True
    has_object = verb.plain in _HELPING and word.tag != "JJ" and (after.is_noun or after.tag in ("JJ", "IN"))
    return is_mostly_verb(word.plain, word.plain) or (has_object and after.plain not in ("to", "of", "by"))


def _is_gift(words: Words, verb: Word, start: int, head: int) -> bool:
    gift, after, later = words[head], words[head + 1], words[head + 2]
    if after.tag == "JJ" and not _ends_phrase(later) and not later.is_time:
        return False
    if words[start].plain in ("more", "less", "fewer", "much", "many", "several", "$", "£", "€"):
        return True
    if words[start].plain in ("first", "last", "final", "full") and gift.plain not in _GIVEN:
        return False
    if after.plain == "to" and later.tag != "VB" and gift.plain not in ("access", "directions"):
        return gift.plain in _GIVEN and not later.is_function_word and can_be_verb(later.plain)
    if gift.plain in _GIVEN:
        return all(words[i].tag != "NN" for i in range(start, head))
    if words[start].tag == "CD":
        return verb.plain in _GIVING or gift.is_time
    return verb.plain in _GIVING and gift.plain not in _ONES_OWN and after.plain not in ("away", "back", "up")
