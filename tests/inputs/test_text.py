import pytest

from evenhand.errors import InputError
from evenhand.inputs.text import decode

TEXT = "name,note\nZoë,“José” paid €5\n"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_usual_encodings_give_the_same_text(encoding):
    assert decode(TEXT.encode(encoding), "f") == TEXT


def test_windows_1252_that_is_partly_utf8_by_chance_is_read():
    assert decode("CAFÉ’S, „groß“, Zoë".encode("cp1252"), "f") == "CAFÉ’S, „groß“, Zoë"


def test_one_nul_does_not_make_a_file_binary():
    assert decode(b"text\nhello\x00\n", "f") == "text\nhello\x00\n"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"%PDF-1.7\n", "f is a PDF"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", r"\.xls"),
        (bytes(range(256)) * 4, "binary"),
        (bytes(100), "binary"),
        ("Zoë\n".encode() + "Zoë\n".encode("cp1252"), "f:2: .*mixes encodings"),
        ("name\nНаталья\n".encode("cp1251"), "f:2: .*Save it as UTF-8"),
        (TEXT.encode("utf-16")[:-1], "damaged"),
    ],
)
def test_what_is_not_text_in_one_known_encoding_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        decode(data, "f")
