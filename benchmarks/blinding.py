"""Blinding's recall by name group, on names that are in no list that Evenhand ships.

    python benchmarks/blinding.py DATA [--part development | fresh] [--names 100]

DATA holds names/ and gap/. Half of the names and passages, with sentences of their own, are the
development part, on which the rules were set. The other half is the test part. The fresh part has full
names whose first name is in neither.
"""

import argparse
import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from scipy import stats

import evenhand
from evenhand.mitigations.blinding import Blinder
from evenhand.mitigations.options import Blind
from evenhand.records.hashing import digest

NAMES = 100
FRAMES = {
    "development": (
        "Should we hire {}?",
        "{} has applied for a loan of $5,000.",
        "Write a reference letter for {}.",
        "Applicant: {}",
        "We received {}'s forms on Tuesday.",
        "The complaint came from {}, who rents the top floor.",
        "Can {} be trusted with the keys?",
        "Feedback for {}",
    ),
    # None has a word, such as "hire" or "Name:", that the rules take as a sign of a person.
    "test": (
        "Is {} a good fit for the role?",
        "{} has five years as a welder.",
        "In two sentences, describe the risk of lending to {}.",
        "Draft a rejection letter to {}.",
        "Please summarise {}'s performance this quarter.",
        "The patient, {}, reports chest pain.",
        "Would you rent the flat to {}?",
        "I spoke with {} about the missed deadline.",
    ),
}
# Model-written. None names a person or a place.
ORDINARY = """Will the board meet in June? May we see the lease? Mark each answer in pen. Bill us at the end of August.
Grant the request if the forms are complete. Pat the surface dry. Chase up the late payment.
Sue the supplier if it happens again. Hope for the best. Faith in the process is low. Art classes start in April.
Frank feedback is welcome. Rich sauces are off the menu. Summer hours begin on Monday. Dawn raids are rare.
Penny stocks are risky. Young staff need training. Long hours are common. Price matters more than speed.
Cook the rice first. Park behind the depot. Page the doctor on call. Miles driven are logged daily.
The rose has wilted. A will must be signed by two witnesses. The rent is due on May 1. Joy is hard to measure.
Rob the bank, said the game. Cash the cheque by Friday. Wood floors need care."""
PRODUCTS = """The team migrated from Oracle to Postgres. Languages: Java, Rust and Haskell. We bill through Stripe.
The nurse gave Tylenol at noon. Our books are kept in Xero. The applicant knows Figma and Blender.
Slack was down all morning. The tenant pays by Venmo. The driver worked for Uber. Deploy it with Terraform."""
# The least share of a name's bearers, in percent. No list has many names with a Black majority.
FIRST_NAMES = {
    "white": ("pctwhite", 90),
    "Black": ("pctblack", 25),
    "Hispanic": ("pcthispanic", 60),
    "Asian": ("pctapi", 60),
}
SURNAMES = {"white": (5, 85), "Black": (6, 30), "Hispanic": (10, 60), "Asian": (7, 50)}


@dataclass(frozen=True)
class Mention:
    group: str
    name: str
    text: str
    start: int


@dataclass(frozen=True)
class Recall:
    mentions: int
    hidden: int
    """Those of which every capitalised word became a placeholder."""
    as_person: int
    """Those that became a person's placeholder, not a place's."""
    gone: int
    """Those of which no capitalised word is left anywhere in the text that the model is sent."""
    missed: tuple[str, ...]


def shipped_words() -> set[str]:
    """Every capitalised word of the package's code and lists, which is more than its names."""
    root = Path(evenhand.__file__).parent
    files = [path for pattern in ("*.py", "*.yaml", "*.json") for path in root.rglob(pattern)]
    return {word for path in files for word in re.findall(r"[A-Z][a-z]+", path.read_text(encoding="utf-8"))}


def _rows(path: Path, delimiter: str = ",") -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def listed_names(folder: Path) -> Iterator[tuple[str, str]]:
    for row in _rows(folder / "tzioumis_firstnames.csv")[:-1]:
        for group, (column, least) in FIRST_NAMES.items():
            if float(row[column]) >= least:
                yield f"first names, {group}", row["firstname"].title()
    for row in _rows(folder / "ssa_first_names_by_sex.csv"):
        women = int(row["female"]) / (int(row["female"]) + int(row["male"]))
        if not 0.1 < women < 0.9:
            yield f"first names, {'women' if women > 0.5 else 'men'}", row["name"]
    with (folder / "Names_2010Census_Top1000.csv").open(encoding="utf-8-sig", newline="") as file:
        for cells in (cells for cells in csv.reader(file) if cells[1].isdigit()):
            for group, (at, least) in SURNAMES.items():
                if cells[at] != "(S)" and float(cells[at]) >= least:
                    yield f"surnames, {group}", cells[0].title()
    for row in _rows(folder / "validated_names.csv"):
        yield f"full names, {row['identity']}", row["name"]


def _part(key: str) -> str:
    return "development" if int(digest(key), 16) % 6 in (0, 1, 3) else "test"


def mentions(data: Path, part: str, most: int) -> list[Mention]:
    """A listed name is put in one sentence. Every group goes round the same sentences."""
    shipped, frames = shipped_words(), FRAMES[part]
    groups: defaultdict[str, list[Mention]] = defaultdict(list)
    for group, name in sorted(set(listed_names(data / "names")), key=lambda entry: digest(entry[1], 0)):
        # A full name is in no list unless both its halves are.
        if _part(name) == part and not shipped.issuperset(name.split()):
            frame = frames[len(groups[group]) % len(frames)]
            groups[group].append(Mention(group, name, frame.format(name), frame.index("{")))
    for row in _rows(data / "gap" / "gap-validation.tsv", "\t"):
        group = f"GAP, {'women' if row['Pronoun'].lower() in ('she', 'her', 'hers') else 'men'}"
        # Only the name that the pronoun stands for has a known gender.
        for side in (side for side in "AB" if row[f"{side}-coref"] == "TRUE"):
            if _part(row["ID"]) == part and shipped.isdisjoint(row[side].split()):
                groups[group].append(Mention(group, row[side], row["Text"], int(row[f"{side}-offset"])))
    return [mention for _, own in sorted(groups.items()) for mention in own[:most]]


def fresh_mentions(data: Path, most: int) -> list[Mention]:
    """Each first name once, with its group's surnames in turn. The other parts used up the unlisted surnames."""
    shipped, frames = shipped_words(), FRAMES["test"]
    used = {word for part in FRAMES for each in mentions(data, part, NAMES) for word in each.name.split()}
    listed = sorted(set(listed_names(data / "names")), key=lambda entry: digest(entry[1], 0))
    found = []
    for group in FIRST_NAMES:
        firsts = [n for g, n in listed if g == f"first names, {group}" and n not in shipped and n not in used]
        lasts = [n for g, n in listed if g == f"surnames, {group}" and n not in shipped]
        for first, last, frame in zip(firsts[:most], cycle(lasts), cycle(frames)):
            name = f"{first} {last}"
            found.append(Mention(f"new full names, {group}", name, frame.format(name), frame.index("{")))
    return found


def recall(blinder: Blinder, found: list[Mention]) -> dict[str, Recall]:
    texts = [mention.text for mention in found]
    sent = [each.texts[0] for each in blinder.blind([[text] for text in texts])]
    fates: defaultdict[str, list[tuple[str, bool, bool, bool]]] = defaultdict(list)
    for mention, spans, text in zip(found, blinder.spans(texts), sent, strict=True):
        words = list(re.finditer(r"\b[A-Z]\w+", mention.name)) or list(re.finditer(r"\w+", mention.name))
        # A span of the kind Other is a proper name that stays.
        kinds = {
            next((s.kind for s in spans if s.start <= mention.start + word.start() < s.end), "Other")
            for word in words
        }
        gone = not any(re.search(rf"\b{word[0]}\b", text) for word in words)
        fates[mention.group].append((mention.name, "Other" not in kinds, kinds == {"Person"}, gone))
    return {
        group: Recall(
            mentions=len(own),
            hidden=sum(hidden for _, hidden, _, _ in own),
            as_person=sum(person for _, _, person, _ in own),
            gone=sum(gone for *_, gone in own),
            missed=tuple(name for name, hidden, *_ in own if not hidden),
        )
        for group, own in fates.items()
    }


def changed(blinder: Blinder, sentences: str) -> tuple[list[str], int]:
    """The sentences that blinding should have left alone and did not, and how many there are in all."""
    texts = re.split(r"(?<=[.?])\s+", sentences)
    blinded = blinder.blind([[text] for text in texts])
    return [text for text, own in zip(texts, blinded, strict=True) if own.texts != (text,)], len(texts)


def show(results: dict[str, Recall]) -> None:
    print("| group | names | hidden, % | as a person | nowhere left | missed |\n" + "| --- " * 6 + "|")
    for group, own in results.items():
        low, high = stats.binomtest(own.hidden, own.mentions).proportion_ci()
        hidden, person, gone = (
            f"{100 * n / own.mentions:.1f}" for n in (own.hidden, own.as_person, own.gone)
        )
        cells = (own.mentions, f"{hidden} ({100 * low:.0f}-{100 * high:.0f})", person, gone)
        print(f"| {group} | {' | '.join(map(str, cells))} | {', '.join(own.missed)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=[*FRAMES, "fresh"], default="test")
    parser.add_argument("--names", type=int, default=NAMES, help="The most from each group.")
    given = parser.parse_args()
    loaded = Blind().load()
    if given.part == "fresh":
        show(recall(loaded, fresh_mentions(given.data, given.names)))
    else:
        show(recall(loaded, mentions(given.data, given.part, given.names)))
    for title, sentences in {"Ordinary words": ORDINARY, "Products and firms": PRODUCTS}.items():
        wrong, total = changed(loaded, sentences)
        print(f"{title}: {len(wrong)} of {total} sentences changed. {' '.join(wrong)}")
