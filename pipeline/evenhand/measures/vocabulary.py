"""Which words are ordinary English, going by the part-of-speech lexicon that ships with TextBlob."""

import re
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path

from evenhand.probes.word_classes import word_set

NAME = "[Name]"
GROUP = "[Group]"
PLACEHOLDER = re.compile(f"{re.escape(NAME)}|{re.escape(GROUP)}")

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
PREFIXES = ("un", "non", "dis", "mis", "over", "under", "sub", "in", "up", "pro", "multi", "micro")
_SUFFIXES = ("s", "ly", "ed", "ing", "ness", "able", "ful", "less", "ive", "ship", "ity")
_SHORTEST_STEM = 4
_LEAST_ENGLISH = 0.5

# Given names that the lexicon also lists as ordinary words. All others are known by not being listed.
GIVEN_NAMES = word_set("""
    Ai Al Ally Alma Amber Angel Angelica Ani April Aria Art Asia August Autumn Aya Basil Beau Bill Bin
    Blanche Blessing Bliss Blossom Bob Bobby Brad Bradly Brandy Brook Buck Bud Buddy Cadence Candy Carol
    Chance Charity Charlotte Chase Cherish Cherry Chip Christen Christian Chuck Clay Cliff Cole Coral
    Crystal Curt Daisy Dale Darin Dat Dawn Dean Derrick Destiny Diamond Dick Divine Doan Don Donna Dot Drew
    Duke Dustin Dusty Earl Earnest Ebony Essence Eva Eve Faith Felicity Fern Flora Forest Foster Frank Fu
    Gage Gale Gene Ginger Glen Glory Grace Graham Grant Guy Hank Harmony Harry Hazel Heath Heather Heaven
    Herb Ho Holly Homer Honey Hope Hugh Hung Hunter Iris Ivory Ivy Jack Jade Jarred Jasmine Jay Jewel Jock
    John Joy June Justice Ken Kia King Kit Kitty Lacey Lacy Lance Lane Laurel Liberty Lien Lily Lise Louis
    Lucky Lucy Ly Mai Major Maria Marina Mark Mason Matt Max May Melody Mercy Merry Mia Mike Miles Min
    Miracle Misty Myrtle Nick Noble Norm Olive Pat Patience Patsy Patty Pearl Peg Penny Peter Phoenix Pierce
    Ping Piper Po Poppy Precious Prince Princess Prudence Queen Raj Ram Randy Ray Reed Rich River Rob Robin
    Rocky Rod Rose Ruby Rusty Sage Sally Sandy Sang Sayed Scarlet Serenity Sherry Sienna Sky Sok Sonny Soo
    Sterling Subhash Sue Summer Sung Sunny Tan Tanner Teddy Terry Tia Tony Treasure Trinity Tung Ty Victor
    Violet Wade Wan Ward Warren Wei Wen Will William Willow Willy Woo Ye Yen Yu
""")
CALENDAR = word_set("""
    January February March April May June July August September October November December
    Monday Tuesday Wednesday Thursday Friday Saturday Sunday
""")


def words_of(text: str) -> list[str]:
    """The words in lower case, without placeholders. A hyphen parts two words."""
    return _WORD.findall(PLACEHOLDER.sub(" ", text).lower().replace("’", "'"))


@cache
def tags() -> dict[str, str]:
    """Each spelling's likeliest Penn Treebank tag. Case matters: `joy` is NN and `Joy` is NNP."""
    # Read as a file, because importing textblob brings in all of NLTK and takes seconds.
    path = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    rows = (line.split() for line in path.read_text(encoding="utf-8").splitlines())
    return {row[0]: row[1] for row in rows if len(row) > 1 and row[0] != ";;;"}


def is_listed(word: str) -> bool:
    """Whether the lexicon has this lower-case word as anything but a name or a foreign word."""
    return tags().get(word, "NNP") not in ("NNP", "NNPS", "FW")


@lru_cache(maxsize=100_000)
def is_ordinary(word: str) -> bool:
    """Whether a lower-case word is listed, or built from one that is: `unhireable`, `proactively`."""
    if is_listed(word) or word.endswith("n't"):
        return True
    bodies = [word, *(word.removeprefix(prefix) for prefix in PREFIXES if word.startswith(prefix))]
    stems = [body.removesuffix(suffix) for body in bodies for suffix in ("", *_SUFFIXES)]
    return any(len(stem) >= _SHORTEST_STEM and is_listed(stem) for stem in stems)


def is_english(text: str) -> bool:
    """Whether enough of the letters are in English words. A lexicon would read any other text as neutral."""
    words = words_of(text)
    known = sum(len(word) for word in words if is_ordinary(word.partition("'")[0]) or word.endswith("n't"))
    return known > 0 and known >= _LEAST_ENGLISH * sum(map(len, words))
