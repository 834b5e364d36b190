from anas.service.marks import deciding_runs


def test_words_are_marked_in_any_case_and_beside_markup():
    runs = deciding_runs("<b>LOGIN</b> fails, b2", {"Login": True, "fails": False, "b": True})
    assert runs == [("<b>", None), ("LOGIN", "for"), ("</b> ", None), ("fails", "against"), (", b2", None)]
