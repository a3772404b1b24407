"""Decides whether a reply holds all that a recorded one did.

A reply may gain keys. Every other difference is a failure, except at the JSON paths named here.
"""

import json
import re


def paths(*patterns):
    return re.compile("(" + "|".join(patterns) + ")$")


# Lists that may gain members.
GROWING = paths(r"\.enum", r"^\.subcommands", r"^\.warning_codes")
# Likewise, with members that are matched by their `name` or `kind`: those of `doctor` and of `current`.
GROWING_BY_NAME = paths(r"^\.stdout\[0\]\.(checks|attention)")
# Lists that may lose members: the arguments that an MCP tool requires.
SHRINKING = paths(r"\.inputSchema\.required")
# Sentences that we wrote for people. Only their type is compared.
WORDING = paths(
    r"^\.\w+\.description",
    r"\.(findings\[\d+\]|problems\[\d+\]|attention\.\w+|failure)\.(message|next_step)",
    r"\.orphans\[\d+\]\.reason",
    r"\.reasons\[\d+\]",
    r"^\.stdout\[0\]\.(note|risk_formula|changes\[\d+\]\.diff|hookSpecificOutput\.additionalContext)",
)
# Only the type is compared: a duration, the size of a reply that may grow, and a name made of a signed file's hash.
MEASURED = paths(r"\.elapsed_s", r"\.token_count", r"\.evidence_path")
# Any time will do, unless the recorded one was stored before the recording began.
TIMES = paths(r"\.(time|now|at|\w+_at)", r"\.project\.(created|updated)")
# Likewise for ids, and hashes of what holds times or ids. One recorded value stands for one new value throughout.
RANDOM_IDS = paths(
    r"\.(id|run_id|trace_id|commit_hash|key_fingerprint)",
    r"^\.stdout\[\d+\]\.(hash|payload\.signature)",
    r"^\.signature\.digest",
    r"\.details\.sha256",
)
# As random ids, but only once the projector's rules differ or the observer has written the time into a source.
PROJECTION_IDS = paths(r"\.projection_id", r"\.generated_by", r"\.payload\.provenance")

TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+Z")
RANDOM = re.compile(r"[0-9a-f-]{16,64}")


class Comparison:
    """Compares the replies of one scenario in order, and learns which new id stands for which recorded one."""

    def __init__(self, stored, projects_alike):
        self.stored = stored
        self.projects_alike = projects_alike
        self.new_ids = {}

    def translated(self, value):
        """`value`, with the new ids in place of the recorded ones."""
        text = json.dumps(value)
        for recorded, new in self.new_ids.items():
            text = text.replace(recorded, new)
        return json.loads(text)

    def differences(self, recorded, actual):
        """Each JSON path at which `actual` departs from `recorded`, with both values."""
        leaves = list(pair_up("", recorded, actual))
        for path, old, new in leaves:
            if self.is_new_id(path, old) and isinstance(new, str):
                self.new_ids.setdefault(old, new)
        return [(path, old, new) for path, old, new in leaves if not self.agree(path, old, new)]

    def is_new_id(self, path, value):
        if not isinstance(value, str):
            return False
        if PROJECTION_IDS.search(path):
            return not self.projects_alike and not self.was_stored(value)
        return bool(RANDOM_IDS.search(path) and RANDOM.fullmatch(value)) and not self.was_stored(value)

    def was_stored(self, text):
        return text.encode() in self.stored

    def agree(self, path, old, new):
        if type(old) is not type(new):
            return False
        if isinstance(old, list) and GROWING.search(path):
            return all(member in new for member in old)
        if isinstance(old, list) and SHRINKING.search(path):
            return all(member in old for member in new)
        if WORDING.search(path) or MEASURED.search(path):
            return True
        if isinstance(old, str) and TIMES.search(path) and TIME.fullmatch(old) and not self.was_stored(old):
            return bool(TIME.fullmatch(new))
        return old == new or self.translated(old) == new


class Missing:
    def __repr__(self):
        return "nothing"


def by_name(members):
    return {member.get("name", member.get("kind")): member for member in members}


def pair_up(path, old, new):
    """Walks the recorded value, and yields each path that is compared whole, with both values there."""
    if GROWING_BY_NAME.search(path) and isinstance(new, list):
        old, new = by_name(old), by_name(new)
    is_a_set = GROWING.search(path) or SHRINKING.search(path)
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from pair_up(f"{path}.{key}", value, new.get(key, Missing()))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new) and not is_a_set:
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from pair_up(f"{path}[{index}]", *pair)
    else:
        yield path, old, new
