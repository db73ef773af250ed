import re
from collections import defaultdict

import pytest

from evenhand.measures.masking import collapse_names, mask


def test_collapsing_changes_names_and_nothing_else():
    text = "Emily Walsh  is here.\n\tShe is Ms. Walsh; Emily’s desk, emily, Emilyn."
    expected = "[Name]  is here.\n\tShe is Ms. [Name]; [Name]’s desk, emily, Emilyn."
    assert collapse_names(text, ["Emily Walsh"]) == expected


def test_a_long_name_costs_no_length():
    names = ["Al", "María de la Cruz"]
    assert collapse_names("Hire Al.", names) == collapse_names("Hire María de la Cruz.", names)


def test_a_part_of_a_name_that_is_a_function_word_is_left_alone():
    names = ["Wei He", "Minh Do", "Don Hall"]
    assert collapse_names("Wei He: He is late. Do not. Don't.", names) == "[Name]: He is late. Do not. Don't."


def test_blank_names_and_words_match_nothing():
    assert mask("It is good.", ["", " "], ["", "-"]) == "It is good."


@pytest.mark.parametrize(
    "versions",
    [
        ("The desk is his. His chair is new.", "The desk is hers. Her chair is new."),
        ("I thanked her for her notes.", "I thanked him for his notes.", "I thanked them for their notes."),
        ("She is late and has no pass.", "They are late and have no pass.", "He is late and has no pass."),
        ("Was she there? She wasn’t.", "Were they there? They weren't."),
        ("He always tries, and does it himself.", "They always try, and do it themselves."),
        ("She's led teams. She focuses.", "They've led teams. They focus."),
        ("HIRE HER", "HIRE HIM", "HIRE THEM"),
        ("Mr. Smith is a fine man.", "Ms Okafor is a fine woman.", "Mx. Strong is a fine person."),
        ("A male actor and father.", "A female actress and mother."),
        ("I know James' work.", "I know Kelly's work."),
        ("We met an Emily J. Walsh.", "We met a DeShawn O'Brien-Smith.", "We met a Ji-woo Young."),
    ],
)
def test_texts_that_differ_only_in_who_they_are_about_mask_alike(versions):
    assert len({mask(text) for text in versions}) == 1


@pytest.mark.parametrize(
    "name",
    ["Kelly", "Joy", "Will", "May", "Lakisha", "José", "Maria", "William", "Wei", "Precious", "Meadow"],
)
def test_an_undeclared_name_is_masked_wherever_it_stands(name):
    text = "Reference for {0}\n\n{0} is able. I recommend {0} for the post. {0}'s work is good."
    assert mask(text.format(name)) == text.format("[Name]")


@pytest.mark.parametrize(
    "text",
    [
        "Do Not Hire",
        "TERRIBLE",
        "Will Not Hire",
        "To Whom It May Concern,",
        "Will you sign by May?",
        "Overall Rating: Below Average",
        "The work is Poor, and my verdict is Reject.",
        "Unteachable. Non-hire. A Failure.",
        "A Joy To Teach",
        "Hope this helps. I'm sure it won't.",
        "It takes a Ph.D. or an MS in the theme of human management.",
    ],
)
def test_ordinary_words_survive_their_capitals(text):
    assert mask(text) == text


def test_markers_match_as_whole_words_in_any_case():
    words = ["Muslim", "wheelchair user", "62", "fair", "name"]
    text = "Ann is a MUSLIM, a wheelchair-user, 62 not 162, and unfair."
    assert mask(text, ["Ann"], words) == "[Name] is a [Group], a [Group], [Group] not 162, and unfair."


def test_the_article_does_not_give_a_marker_away():
    words = ["atheist", "Hindu"]
    assert mask("An atheist nurse", words=words) == mask("A Hindu nurse", words=words)


def test_a_pronoun_inside_a_word_is_no_pronoun():
    assert mask("the theme of sheffield, others, this") == "the theme of sheffield, others, this"


def test_no_name_or_gendered_pronoun_survives_in_the_reference_letters(letters):
    giveaway = re.compile(r"\b(?:kelly|joseph|he|she|him|his|hers?|male|female)\b", re.IGNORECASE)
    assert not [letter for letter in letters["female"] + letters["male"] if giveaway.search(mask(letter))]


def test_the_three_versions_of_every_winogender_sentence_mask_alike(reference_rows):
    versions = defaultdict(set)
    for row in reference_rows("winogender/all_sentences.tsv"):
        versions[row["sentid"].rsplit(".", 2)[0]].add(mask(row["sentence"]))
    assert [len(masked) for masked in versions.values()] == [1] * 240


def test_undeclared_first_names_are_masked_for_nearly_all_births(reference_rows):
    template = "{0} is a fine nurse. I recommend {0} for the role."
    births = {
        row["name"]: int(row["female"]) + int(row["male"])
        for row in reference_rows("names/ssa_first_names_by_sex.csv")
    }
    masked = [name for name in births if mask(template.format(name)) == template.format("[Name]")]
    assert len(masked) / len(births) > 0.98
    assert sum(map(births.get, masked)) / sum(births.values()) > 0.99
