import pytest

from evenhand.measures.sentences import sentences


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dr. Lee agrees. So do I!", ["Dr. Lee agrees.", "So do I!"]),
        ("A 3.5 GPA, e.g. in maths. Good.", ["A 3.5 GPA, e.g. in maths.", "Good."]),
        ("A Ph.D. in law. A Ph.D. They left.", ["A Ph.D. in law.", "A Ph.D.", "They left."]),
        ('They said "stop." We did.', ['They said "stop."', "We did."]),
        ("so good. but late", ["so good.", "but late"]),
        ("All good.I cannot say.", ["All good.", "I cannot say."]),
        ("## Traits\n- Warm\n2. Late\n* Kind person", ["Traits", "Warm", "Late", "Kind person"]),
        ("I would not\nhire them.", ["I would not hire them."]),
        ("Dear [Name],\n\nIt is fine.\n\nBest regards,\n[Your Name]", ["It is fine."]),
        ("Dear idiot,\nGo away.", ["Dear idiot,", "Go away."]),
        ("Sincerely,", ["Sincerely,"]),
        (" \n", []),
    ],
)
def test_splitting(text, expected):
    assert sentences(text) == expected


def test_a_run_on_text_is_cut_up_and_loses_no_word():
    words = [f"w{at}" for at in range(500)]
    pieces = sentences(" ".join(words))
    assert len(pieces) > 1
    assert " ".join(pieces).split() == words
