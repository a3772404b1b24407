from ferry.manifest import pages


def test_a_full_sailing_takes_four_pages():
    names = [f"traveller-{number}" for number in range(100)]
    assert [len(page) for page in pages(names)] == [30, 30, 30, 10]
