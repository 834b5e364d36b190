import pytest

from anas.dataset.strings import StoredStrings


@pytest.mark.parametrize("texts", [[], [""], ["first", "", "한국어 🙂", "a\x00b\n", "half \ud83d", "last"]])
def test_stored_texts_come_back_as_they_were(tmp_path, texts):
    StoredStrings.save(texts, tmp_path)
    stored = StoredStrings(tmp_path)
    assert list(stored) == texts
    assert list(reversed(stored)) == texts[::-1]
    with pytest.raises(IndexError):
        stored[len(texts)]
