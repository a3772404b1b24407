import hashlib
import hmac
import json
import math
import random
import struct

from conftest import canonical

KEY = "00ff" * 16 + "\n"
ENVELOPE = {"projection_id", "signature", "projection_generation", "generated_at"}


def sign(projection):
    payload = {field: projection[field] for field in projection["signature"]["signed_fields"]}
    return hmac.new(KEY.encode(), canonical(payload).encode(), hashlib.sha256).hexdigest()


def content_hash(projection):
    content = {key: value for key, value in projection.items() if key not in ENVELOPE}
    return hashlib.sha256(canonical(content).encode()).hexdigest()


def awkward_content():
    rng = random.Random(3)
    any_bits = (struct.unpack("d", rng.randbytes(8))[0] for _ in range(5000))
    floats = [number for number in any_bits if math.isfinite(number)]
    floats += [rng.uniform(-1, 1) * 10.0 ** rng.randint(-12, 20) for _ in range(5000)]
    floats += [2.0**power for power in range(-60, 70)] + [10.0**power for power in range(-12, 24)] + [0.0, -0.0]
    characters = [chr(point) for point in [*range(0x250), 0x2028, 0x2029, 0xFEFF, 0xFFFF, 0x10000, 0x1F600]]
    return {"floats": floats, "by_character": {f"k{each}": each for each in characters}, "text": "".join(characters)}


def test_python_reproduces_every_byte_hash_and_signature(project):
    content = awkward_content()
    project.map({"id": "a", "content": content})
    project.write(".forge/session.key", KEY)
    project.run("reconcile --promote")

    text = project.read(".project-state/latest.json")
    latest = json.loads(text)
    assert text == canonical(latest)
    assert canonical(latest["entities"][0]["detail"]["content"]) == canonical(content)
    assert latest["projection_id"] == content_hash(latest)
    assert latest["signature"]["digest"] == sign(latest)
    assert (
        latest["generated_from"][0]["hash"]
        == hashlib.sha256(project.read("progress/contract-map.yaml").encode()).hexdigest()
    )

    answer = project.run("query resolve --uri a --no-self-heal")
    assert answer == canonical(json.loads(answer)) + "\n"


def test_what_python_signs_is_trusted_in_any_layout(project):
    project.map({"id": "a", "content": awkward_content()})
    project.write(".forge/session.key", KEY)
    project.run("reconcile --promote")
    latest = json.loads(project.read(".project-state/latest.json"))
    latest["projection_generation"] = 41
    latest["signature"]["digest"] = sign(latest)
    project.write(".project-state/latest.json", json.dumps(latest, indent=1))
    assert project.json("verify")["projection_generation"] == 41


def test_a_recomputed_content_hash_does_not_hide_an_edit(project):
    project.run("reconcile --promote")
    latest = json.loads(project.read(".project-state/latest.json"))
    latest["entities"][0]["status"] = "VERIFIED"
    latest["projection_id"] = content_hash(latest)
    project.write(".project-state/latest.json", canonical(latest))
    project.run("query orphans", status=1)
    assert "PROJECTION_TAMPERED" in project.stderr
