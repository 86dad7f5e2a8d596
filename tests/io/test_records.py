import pytest

from coxa.core.errors import InputError
from coxa.io.records import read_records


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": 2, "rows": []}', "has format 2"),
        ('{"rows": []}', "is damaged"),
        ('{"format": 1, "rows": [1]}', "is damaged"),
        ('{"format": 1, "rows": [{"a"', "is damaged"),
        ("[]", "is damaged"),
    ],
)
def test_a_file_of_another_format_is_refused_by_name(tmp_path, text, cause):
    (tmp_path / "rows.json").write_text(text)

    with pytest.raises(InputError, match=rf"rows\.json: {cause}"):
        read_records(tmp_path / "rows.json")
