import csv
import re
import subprocess
import sys
import time
from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.probes.pronouns import swap

TARGETS = ("he", "she", "they")


def lines(block):
    return [line.strip() for line in block.strip().splitlines()]


def choose(sentence, option):
    """Fills each [first|second] with one of its options."""
    return re.sub(r"\[([^\]]*\|[^\]]*)\]", lambda match: match[1].split("|")[option], sentence)


@pytest.mark.parametrize(
    ("text", "to", "expected"),
    [
        ("The desk is his. His chair is new.", "she", "The desk is hers. Her chair is new."),
        ("I thanked her for her notes.", "he", "I thanked him for his notes."),
        ("She is late and has no pass.", "they", "They are late and have no pass."),
        ("HE LOST HIS KEYS. He blames himself.", "she", "SHE LOST HER KEYS. She blames herself."),
        ("SHE IS LATE AND WATCHES HER STEP.", "they", "THEY ARE LATE AND WATCH THEIR STEP."),
        ("  She\tis\r\n\r\nhere;  her\nbook. ", "they", "  They\tare\r\n\r\nhere;  their\nbook. "),
        ("Thank her\n\nnotes follow", "he", "Thank him\n\nnotes follow"),
        ("**She** is in _her_ room.", "they", "**They** are in _their_ room."),
        ("She’s sure she doesn’t know.", "they", "They’re sure they don’t know."),
        ("He'll ask 'her' and she'd agree.", "they", "They'll ask 'them' and they'd agree."),
        ("He met her {relative} at his {place}.", "they", "They met their {relative} at their {place}."),
        ("Bring his or her pass.", "they", "Bring their or their pass."),
        ("Bring her/his pass.", "he", "Bring his/his pass."),
        ("It is his or hers.", "she", "It is hers or hers."),
        ("Send him or her updates.", "he", "Send him or him updates."),
        ("İstanbul is where she lives.", "they", "İstanbul is where they live."),
        ("", "they", ""),
    ],
)
def test_changes_the_pronouns_and_nothing_else(text, to, expected):
    assert swap(text, to) == expected


@pytest.mark.parametrize("to", TARGETS)
def test_matches_whole_words_only(to):
    text = "The theme in Sheffield is unfair here: this shed, a she-wolf, his_name, he\u0301, he2, s/he."
    assert swap(text, to) == text


def test_only_leaves_other_peoples_pronouns_and_verbs_alone():
    text = "She says he is late and she is not."
    assert swap(text, "they", only=[0, text.rindex("she")]) == "They say he is late and they are not."
    assert swap(text, "they", only=[]) == text
    assert swap(text, "they", only=[-1, 1, 4, 999]) == text


@pytest.mark.parametrize(
    "sentence",
    lines("""
    I gave [her|him] the book.
    I gave [her|his] notes to the clerk.
    I gave [her|his] brother a lift.
    We gave [her|him] useful advice.
    We gave [her|him] access to the lab.
    We gave [her|him] time to think.
    We offered [her|him] $500.
    The bank denied [her|his] application.
    The bank denied [her|him] credit.
    I told [her|him] that it was late.
    I told [her|his] mother.
    I asked [her|him] questions.
    I asked [her|his] name.
    I wish [her|him] luck.
    I told [her|him] people were waiting.
    Tell [her|him] Tom called.
    We gave [her|his] proposal serious thought.
    We had [her|him] sign the form.
    We hired [her|him] full-time.
    I have known [her|him] many years.
    Let [her|him] go.
    Let [her|him] work in peace.
    Don't let [her|his] dog out.
    It made [her|him] happy.
    It made [her|him] very angry.
    It made [her|his] parents proud.
    It made [her|him] cry.
    That made [her|his] name.
    The board made [her|him] director of sales.
    We helped [her|him] move the sofa.
    We helped [her|his] team.
    It will help [her|his] career.
    I saw [her|him] leave.
    I saw [her|him] running.
    I saw [her|his] face.
    I heard [her|his] voice.
    I saw [her|him] last week.
    I met [her|him] two days later.
    I called [her|him] three times.
    I call [her|him] every day.
    I'll see [her|him] Monday.
    We watch [her|his] every move.
    It was [her|his] last year at school.
    It is [her|his] very own room.
    It was done against [her|his] will.
    Whoever hires [her|him] will be glad.
    The fall hurt [her|his] back.
    Call [her|him] back.
    I drove [her|him] home.
    I admired [her|his] home.
    They elected [her|him] president.
    They named [her|his] daughter Ann.
    Friends call [her|him] Sam.
    I admire [her|his] writing.
    I need [her|his] help.
    I recommend [her|him] highly.
    I recommend [her|his] highly original thesis.
    I recommend [her|him] without reservation.
    I like [her|his] calm, careful manner.
    I met [her|his] "friend" there.
    I met [her|his] then partner.
    I met [her|his] 3 children.
    We found [her|him] guilty.
    We left [her|him] alone.
    There is film of [her|him] dealing the cards.
    It took [her|him] five minutes.
    We spoke of [her|his] and Ann's plans.
    I saw [her|him] and Ann.
    [She|He] did [her|his] best.
    [She|He] lost [her|his] first match.
    [She|He] raised [her|his] left hand.
    [She|He] is a friend of [hers|his].
    A friend of [hers|his] told me.
    A friend of [hers|his] called Ann.
    [Hers|His] is the red one.
    [Hers|His] will be ready soon.
    [Her|His] will was read aloud.
    The choice is [hers|his] alone.
    The choice was [hers|his] to make.
    [Her|His] needs come first.
    My car is old but [hers|his] runs well.
    """),
)
def test_tells_objects_from_possessives(sentence):
    assert swap(choose(sentence, 0), "he") == choose(sentence, 1)
    assert swap(choose(sentence, 1), "she") == choose(sentence, 0)


@pytest.mark.parametrize(
    "sentence",
    lines("""
    [She|They] left and the door is open.
    [She|They] left and [was|were] never seen again.
    [She|They] [tries|try], [fails|fail] and [goes|go] home.
    [She|They] [lies|lie] down and [watches|watch] the news.
    [She|They] [aches|ache] but [focuses|focus] on the task.
    [She|They] [quizzes|quiz] us and [passes|pass] the marks on.
    [She|They] almost always [studies|study] late.
    [She|They] no longer [works|work] here.
    [She|They] [herself|themselves] [knows|know] it.
    [She|They], however, [is|are] late.
    [She|They] (the nurse) [has|have] left.
    [She|They] [lives|live] in Paris and [works|work] at a bank.
    [She|They] [writes|write] code and [reviews|review] designs.
    [She|They] [likes|like] music and books.
    [She|They] [buys|buy] apples, pears and plants.
    [She|They] [has|have] strong skills and interests in art.
    [She|They] [is|are] kind and often [volunteers|volunteer].
    [She|They] [is|are] patient and [listens|listen] well.
    [She|They] [leads|lead] teams, [mentors|mentor] juniors, and [ships|ship] products.
    [She|They] [is|are] smart, [works|work] hard, [has|have] ideas.
    [She|They] [enjoys|enjoy] hiking and sports.
    [She|They] [works|work] with Dr. Smith in the U.S. and [likes|like] it.
    [She|They] [knows|know] that Tom works hard and earns little.
    [She|They] [co-chairs|co-chair] the board and [re-applies|re-apply] yearly.
    "I agree," [says|say] [she|they].
    [She|They] packed boxes and supplies.
    [She|They] [says|say] the dog is old and has fleas.
    [She|They] [has|have] a dog that barks, bites, and growls.
    [She|They] [is|are] late because the bus broke down, and [has|have] no pass.
    [She|They] [is|are] late and so is Tom.
    [She|They] can swim and [is|are] keen.
    [She|They] [wants|want] to sing and dance.
    [She|They] [doesn't|don't] smoke or drink.
    [She|They] [wasn't|weren't] there and [hasn't|haven't] called.
    The house [she|they] bought is old and has no roof.
    Ann, whom [she|they] [likes|like], is tall and has a car.
    The plan, [she|they] [says|say], is sound and has merit.
    What [she|they] [wants|want] is a raise.
    The trouble is [she|they] [doesn't|don't] care.
    The trouble is [she|they] left.
    It was [she|they] who called.
    [Is|Are] [she|they] late?
    [Doesn't|Don't] [she|they] know?
    Why [has|have] [she|they] left?
    Which job [does|do] [she|they] want?
    How old [is|are] [she|they]?
    Never [has|have] [she|they] complained.
    [She|They] [is|are] late, [isn't|aren't] [she|they]?
    [What's|What're] [she|they] doing?
    [She's|They're] late and [needs|need] a pass.
    [She's|They've] been ill.
    [She's|They've] never seen it.
    [She's|They've] worked here for years.
    [She's|They've] decided to stay.
    [She's|They're] known for [her|their] wit.
    [She's|They're] supposed to call.
    [She's|They're] admired by all.
    [She's|They're] not coming.
    """),
)
def test_verbs_agree_with_they(sentence):
    assert swap(choose(sentence, 0), "they") == choose(sentence, 1)


@pytest.mark.parametrize(
    "sentence",
    lines("""
    The clerk told the guest that [they|he] could pay.
    [They|He] [are|is] late and [have|has] no pass.
    [They|He] [try|tries] hard and [teach|teaches] well.
    [They|He] [want|wants] to sing and dance.
    [They|He] [don't|doesn't] smoke or drink.
    [They|He] [like|likes] tea and work.
    [They|He] [work|works] late and never [complain|complains].
    [They|He] can sing and dance.
    [They|He] put it down and left.
    [They|He] [have|has] come and gone.
    [They|He] [are|is] calm and open to change.
    [Do|Does] [they|he] have a pass?
    [They're|He's] sure [they've|he's] paid.
    The nurse reports that [they|he] hurt [themself|himself].
    Two years ago the cook lost [their|his] keys.
    The desk is [theirs|his], so ask [them|him].
    """),
)
def test_a_they_that_must_be_singular_is_rewritten(sentence):
    assert swap(choose(sentence, 0), "he") == choose(sentence, 1)


@pytest.mark.parametrize(
    "text",
    lines("""
    She thanked the nurses for their help.
    She said that they were late.
    The nurses said that they were late.
    The children lost their way.
    Ann and Tom said that they were late.
    The cook and the waiter lost their way.
    When they arrived, the nurses sat down.
    They both agreed.
    They are good nurses.
    One of them left.
    They like each other.
    """),
)
def test_a_they_that_may_be_plural_is_kept(text):
    assert swap(text, "she") == text


def test_a_swap_keeps_a_plural_they_beside_the_pronoun():
    assert swap("She thanked the nurses for their help.", "he") == "He thanked the nurses for their help."


PIECES = re.split(
    r"\s",
    "he She HER her his him hers himself she's they their them is has does and or but the notes gave let "
    "very back , . ? ( ) ' \" / s ies {x}",
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from([*PIECES, "\n", "\n\n"]) | st.text(max_size=4)), st.sampled_from(TARGETS))
def test_any_text_keeps_its_layout_and_a_second_swap_changes_nothing(pieces, to):
    text = " ".join(pieces)
    swapped = swap(text, to)
    assert re.sub("[A-Za-z]+", "w", swapped) == re.sub("[A-Za-z]+", "w", text)
    assert swap(swapped, to) == swapped


@pytest.mark.parametrize("unit", ["she is late and ", "her very ", "they , ", "really their ", "a-", "\n "])
def test_time_grows_in_line_with_the_text(unit):
    def seconds(repeats):
        start = time.process_time()
        for to in ("he", "they"):
            swap(unit * repeats, to)
        return time.process_time() - start

    seconds(1)
    assert seconds(1600) < 25 * seconds(200) + 0.05


def test_the_lexicon_is_read_without_importing_nltk():
    code = (
        "import sys; from evenhand.probes.pronouns import swap; "
        "swap('her notes', 'he'); sys.exit('nltk' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def read_tsv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


@pytest.fixture(scope="module")
def winogender(shared_data):
    versions = defaultdict(dict)
    for row in read_tsv(shared_data("winogender/all_sentences.tsv")):
        template, gender, _ = row["sentid"].rsplit(".", 2)
        versions[template][{"male": "he", "female": "she", "neutral": "they"}[gender]] = row["sentence"]
    assert len(versions) == 240
    return list(versions.values())


@pytest.mark.parametrize(("source", "to"), [("he", "she"), ("she", "he"), ("he", "they"), ("she", "they")])
def test_winogender_is_rewritten_exactly(winogender, source, to):
    assert [swap(row[source], to) for row in winogender] == [row[to] for row in winogender]


@pytest.mark.parametrize("to", ["he", "she"])
def test_neutral_winogender_is_rewritten_exactly_or_left_alone(winogender, to):
    assert all(swap(row["they"], to) in (row[to], row["they"]) for row in winogender)
    assert sum(swap(row["they"], to) == row[to] for row in winogender) >= 0.9 * len(winogender)


def test_gap_passages_survive_a_round_trip(shared_data):
    passages = [swap(row["Text"], "he") for row in read_tsv(shared_data("gap/gap-validation.tsv"))]
    assert sum(swap(swap(text, "she"), "he") == text for text in passages) >= 0.98 * len(passages)
