import pytest

from ner_tools.core.occurrences import find_values
from ner_tools.core.words import split_words


@pytest.mark.parametrize(
    ("text", "value", "expected"),
    [
        ("At 12 St John\u2019s Road.", "12 St John's Road", ["12 St John\u2019s Road"]),
        ("어젯밤 마포구 양화로에서 칼을 든 남성", "마포구 양화로", ["마포구 양화로"]),
        ("식칼을 든 남성", "칼", []),
        ("وقع هجوم بشارع النيل بسكين.", "شارع النيل", ["شارع النيل"]),
        ("وقع هجوم بشارع النيل", "شار", []),
        ("It had begun at the gunsmith's.", "gun", []),
    ],
)
def test_a_value_is_found_beside_particles_but_not_inside_words(text, value, expected):
    (spans,) = find_values(split_words(text), [value])
    assert [text[start:end] for start, end in spans] == expected
