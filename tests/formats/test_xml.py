"""What holds for every reader of XML."""

import pytest

from support import results, sh


@pytest.mark.parametrize("declared, saved, name", [
    ("ISO-8859-2", "iso-8859-2", "łódź"), ("KOI8-R", "koi8-r", "да"), ("UTF-16", "utf-16", "łódź"),
    ("Shift_JIS", "shift-jis", "速度"), ("ISO-8859-1", "latin-1", "café")])
def test_a_declared_encoding_is_followed(declared, saved, name):
    text = (f"<?xml version='1.0' encoding='{declared}'?>\n"
            f'<testsuite><testcase name="{name}" time="1.5"/></testsuite>\n')
    assert results(sh("junit-to-subunit", text.encode(saved)).stream)[0]["test"] == name


def test_an_unknown_encoding_is_named():
    text = b'<?xml version="1.0" encoding="x-odd"?><testsuite><testcase name="\xe9"/></testsuite>'
    assert "x-odd" in sh("junit-to-subunit", text, status=2).err
