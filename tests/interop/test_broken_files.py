"""Breaks each file of a generated workspace in turn. Whenever the whole suite fails, the commands of `affected` must.

Each member uses an earlier one in another way, and most of those ways are in no manifest. A file is sound while it has
the word `sound`, which every user of it checks.
"""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from test_package_tools import OFFLINE

from conftest import Project

SEEDS = range(5 if os.environ.get("PROJECT_STATE_TEST_ROUNDS") == "full" else 1)


def members(seed, ways):
    """Each member's name, how it uses another, and that one's name. The first uses none."""
    rng = random.Random(seed)
    ways = [None, *rng.sample(ways, len(ways))]
    return [(f"m{n}", way, f"m{rng.randrange(n or 1)}") for n, way in enumerate(ways)]


def cargo(code, seed):
    code.write("Cargo.toml", '[workspace]\nresolver = "2"\nmembers = ["p/*"]\nexclude = ["apart"]\n')
    for name, way, other in members(seed, ["dependency", "include", "module", "read", "prose"]):
        in_code = {
            "dependency": f"{other}::works()",
            "include": f'include_str!("../../{other}/data.txt") == "sound"',
            "prose": 'include_str!("../../../README.md") == "sound"',
        }.get(way, "true")
        in_test = {
            "module": 'theirs::WORD == "sound"',
            "read": f'std::fs::read_to_string("../{other}/data.txt").unwrap() == "sound"',
        }.get(way, "true")
        manifest = f'[package]\nname = "{name}"\nedition = "2021"\n[lib]\ntest = false\ndoctest = false\n'
        manifest += "[features]\nextra = []\n"
        if way == "dependency":
            manifest += f'[dependencies]\n{other} = {{ path = "../{other}", features = ["extra"] }}\n'
        module = f'#[path = "../../{other}/tests/helper/mod.rs"] mod theirs;' if way == "module" else ""
        extra = '#[cfg(feature = "extra")] #[test] fn extra() { assert_eq!("sound".len(), 5) }'
        code.write(f"p/{name}/Cargo.toml", manifest)
        code.write(f"p/{name}/src/lib.rs", f'pub fn works() -> bool {{ "sound".len() == 5 && {in_code} }}')
        if way in ("read", "include"):
            code.write(f"p/{other}/data.txt", "sound")
        if way == "module":
            code.write(f"p/{other}/tests/helper/mod.rs", 'pub const WORD: &str = "sound";')
        test = f"#[test] fn works() {{ assert!({name}::works() && {in_test}) }}"
        code.write(f"p/{name}/tests/it.rs", f"{extra}\n{module}\n{test}")
    manifest = '[package]\nname = "apart"\n[lib]\ndoctest = false\n[dependencies]\nm5.path = "../p/m5"\n'
    code.write("apart/Cargo.toml", manifest)
    code.write("apart/src/lib.rs", 'extern crate m5; #[test] fn works() { assert!(m5::works() && "sound".len() == 5) }')
    return "cargo test --workspace && cd apart && cargo test"


def go(code, seed):
    listed = members(seed, ["import", "test import", "read", "prose"])
    code.write("go.work", "go 1.19\n" + "".join(f"use ./{name}\n" for name, _, _ in listed))
    for name, way, other in [*listed, ("apart", "import", "m0")]:
        imported, call = f'import "sea.test/{other}"', f"{other}.Works()"
        path = {"read": f'filepath.Join("..", "{other}", "data.txt")', "prose": '"../README.md"'}.get(way)
        required = "require sea.test/m0 v0.0.0\nreplace sea.test/m0 => ../m0\n" if name == "apart" else ""
        code.write(f"{name}/go.mod", f"module sea.test/{name}\ngo 1.19\n{required}")
        head, check = (imported, call) if way == "import" else ("", "true")
        works = f'func Works() bool {{ return len("sound") == 5 && {check} }}'
        code.write(f"{name}/code.go", f"package {name}\n{head}\n{works}\n")
        if way in ("read", "include"):
            code.write(f"{other}/data.txt", "sound")
        head, check = (imported, call) if way == "test import" else ("", "true")
        if path:
            head = 'import ("os"; "path/filepath")\nfunc read(p string) string { b, _ := os.ReadFile(filepath.Clean(p))'
            head, check = head + "; return string(b) }", f'read({path}) == "sound"'
        test = f"func TestIt(t *testing.T) {{ if !(Works() && {check}) {{ t.Fail() }} }}"
        code.write(f"{name}/code_test.go", f'package {name}\nimport "testing"\n{head}\n{test}\n')
    return "go test " + " ".join(f"./{name}/..." for name, _, _ in listed) + " && cd apart && GOWORK=off go test ./..."


def pnpm(code, seed):
    code.write("package.json", '{"private": true}')
    code.write("pnpm-workspace.yaml", "packages: ['p/*', 'p/.*/*']\nverifyDepsBeforeRun: false\n")
    listed = members(seed, ["private", "hoisted", "relative", "helper", "read", "prose"])
    for name, way, other in [*listed, (".hidden/last", "yaml", "m6")]:
        by_name = f"require('{other}')"
        in_code = {"private": by_name, "hoisted": by_name, "yaml": by_name, "relative": f"require('../{other}')"}
        in_test = {
            "helper": f"require('../../{other}/test/helper')",
            "read": f"read(require('path').join(__dirname, '..', '..', '{other}', 'data.txt'))",
            "prose": "read('../../README.md')",
        }.get(way, "true")
        manifest = {"name": Path(name).name, "version": "1.0.0", "scripts": {"test": "node test/it.js"}}
        if way == "hoisted":
            (code.root / "p/node_modules").mkdir()
            (code.root / "p/node_modules" / other).symlink_to(f"../{other}")
        if way in ("private", "yaml"):
            manifest |= {"private": True, "devDependencies": {other: "workspace:*"}}
        code.write(f"p/{name}/package.{'yaml' if way == 'yaml' else 'json'}", json.dumps(manifest))
        code.write(f"p/{name}/index.js", f"module.exports = 'sound'.length == 5 && {in_code.get(way, 'true')}")
        if way in ("read", "include"):
            code.write(f"p/{other}/data.txt", "sound")
        if way == "helper":
            code.write(f"p/{other}/test/helper.js", "module.exports = 'sound'.length == 5")
        read = "const read = (path) => require('fs').readFileSync(path, 'utf8').length == 5"
        code.write(f"p/{name}/test/it.js", f"{read}\nrequire('assert')(require('../index') && {in_test})")
    return "pnpm install && pnpm -r test"


def uv(code, seed):
    code.write("pyproject.toml", "[tool.uv.workspace]\nmembers = ['p/*']\n")
    listed = members(seed, ["import", "loaded", "read", "prose"])
    for name, way, other in listed:
        in_code = {
            "import": f"from sea.{other} import WORKS as THEIRS",
            "loaded": f"import importlib\nTHEIRS = importlib.import_module('sea.{other}').WORKS",
        }.get(way, "THEIRS = True")
        path = {"read": f"Path(__file__).parents[2] / '{other}' / 'data.txt'", "prose": "Path('README.md')"}.get(way)
        manifest = f"[project]\nname = 'sea-{name}'\nversion = '1'\nrequires-python = '>=3.9'\n"
        has_settings = name == "m2"
        manifest += "[tool.pytest.ini_options]\npython_files = 'check_*.py'\n" if has_settings else ""
        code.write(f"p/{name}/pyproject.toml", manifest)
        code.write(f"p/{name}/src/sea/{name}.py", f"{in_code}\nWORKS = len('sound') == 5 and THEIRS\n")
        if way in ("read", "include"):
            code.write(f"p/{other}/data.txt", "sound")
        check = f"({path}).read_text() == 'sound'" if path else "True"
        test = f"from pathlib import Path\nfrom sea.{name} import WORKS\ndef test_it():\n    assert WORKS and {check}\n"
        code.write(f"p/{name}/tests/{'check' if has_settings else 'test'}_{name}.py", test)
    return "uv run --all-packages pytest . && uv run --all-packages pytest p/m2"


def broken(path, text):
    if path.startswith("p/") and path.endswith("package.json"):
        return text.replace('"name": "', '"name": "renamed-').replace("test/it.js", "test/gone.js")
    return text.replace("sound", "broken", 1) if "sound" in text else text + "\n)("


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("generate", [cargo, go, pnpm, uv])
def test_our_commands_fail_whenever_the_whole_suite_does(tmp_path, generate, seed):
    code = Project(tmp_path / "sea")
    code.write("README.md", "sound")
    code.write("NEWS.md", "sound")
    whole_suite = generate(code, seed)
    files = sorted(str(path.relative_to(code.root)) for path in code.root.rglob("*") if path.is_file())
    environment = {
        **os.environ,
        **OFFLINE,
        "CARGO_TARGET_DIR": str(tmp_path / "built"),
        "CARGO_PROFILE_DEV_DEBUG": "false",
        # Go's cache of results does not notice a file outside the module.
        "GOFLAGS": "-count=1 -vet=off",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": os.pathsep.join(map(str, code.root.glob("p/*/src"))),
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "npm_config_frozen_lockfile": "false",
    }

    def run(command):
        return subprocess.run(command, cwd=code.root, env=environment, capture_output=True, text=True, check=False)

    first = run(["sh", "-c", whole_suite])
    assert first.returncode == 0, first.stdout + first.stderr
    whole_suite = whole_suite.removeprefix("pnpm install && ")
    code.write(".gitignore", "node_modules\n.venv\n.pytest_cache\n")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "sound"]):
        code.git(*arguments)
    # Commands that always failed would pass all that follows.
    for named in ([".gitignore"], [file for file in files if file.endswith("data.txt")][-2:]):
        for command in code.json(["query", "affected", "--files", *named])["commands"].values():
            sound = run(command)
            assert sound.returncode == 0, sound.stdout + sound.stderr

    caught_by_some = 0
    for file in files:
        text = code.read(file)
        code.write(file, broken(file, text))
        answer = code.json("query affected", PATH=os.environ["PATH"])
        is_caught = any(run(command).returncode != 0 for command in answer["commands"].values())
        assert is_caught or run(["sh", "-c", whole_suite]).returncode == 0, (file, answer)
        caught_by_some += is_caught and answer["verdict"] == "some"
        code.write(file, text)
    assert caught_by_some >= len(files) // 4
