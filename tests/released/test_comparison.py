"""The comparison lets pass what the promise allows, and nothing else."""

import pytest

from comparison import Comparison

OLD_ID, NEW_ID, OTHER_ID = ("a" * 32, "b" * 32, "c" * 32)
OLD_TIME, NEW_TIME = "2024-03-01T10:00:00Z", "2025-01-01T00:00:00Z"


def differing(recorded, actual, stored="", projects_alike=True):
    return [path for path, _, _ in Comparison(stored.encode(), projects_alike).differences(recorded, actual)]


@pytest.mark.parametrize(
    ("recorded", "actual", "paths"),
    [
        ({"a": [{"b": 1}]}, {"a": [{"b": 1, "c": 2}], "d": 3}, []),
        ({"a": [{"b": 1}]}, {"a": [{"b": 2}]}, [".a[0].b"]),
        ({"a": None}, {}, [".a"]),
        ({"a": 1}, {"a": True}, [".a"]),
        ({"a": [1]}, {"a": [1, 2]}, [".a"]),
        ({"enum": ["x"]}, {"enum": ["w", "x"]}, []),
        ({"enum": ["x"]}, {"enum": ["w"]}, [".enum"]),
        ({"inputSchema": {"required": ["x"]}}, {"inputSchema": {"required": ["x", "y"]}}, [".inputSchema.required"]),
        ({"failure": {"message": "x"}}, {"failure": {"message": "y"}}, []),
        ({"head": {"message": "x"}}, {"head": {"message": "y"}}, [".head.message"]),
        ({"id": "t-1"}, {"id": "t-2"}, [".id"]),
        ({"id": OLD_ID, "path": f"runs/{OLD_ID}"}, {"id": NEW_ID, "path": f"runs/{NEW_ID}"}, []),
        ({"id": OLD_ID, "run_id": OLD_ID}, {"id": NEW_ID, "run_id": OTHER_ID}, [".run_id"]),
    ],
)
def test_only_the_named_differences_pass(recorded, actual, paths):
    assert differing(recorded, actual) == paths


def test_stored_ids_and_times_must_be_the_same():
    recorded, actual = {"id": OLD_ID, "time": OLD_TIME}, {"id": NEW_ID, "time": NEW_TIME}
    assert differing(recorded, actual) == []
    assert differing(recorded, actual, stored=OLD_ID + OLD_TIME) == [".id", ".time"]


def test_a_projection_id_changes_only_with_the_rules():
    recorded, actual = {"projection_id": OLD_ID}, {"projection_id": NEW_ID}
    assert differing(recorded, actual) == [".projection_id"]
    assert differing(recorded, actual, projects_alike=False) == []
