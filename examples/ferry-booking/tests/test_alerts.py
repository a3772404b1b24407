from ferry.alerts import alert


def test_nobody_is_texted_twice_about_one_change():
    sent = set()
    assert alert(sent, ["phone-1", "phone-1"], "gale") == ["phone-1"]
    assert alert(sent, ["phone-1", "phone-2"], "gale") == ["phone-2"]
