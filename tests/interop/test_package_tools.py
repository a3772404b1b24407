"""Our graph of packages against that of the real `cargo`, `pnpm`, `npm`, `uv` and `go`. None uses a registry."""

import json
import os
import subprocess
import tomllib
from pathlib import Path

import pytest

from conftest import Project

OFFLINE = {
    "CARGO_NET_OFFLINE": "true",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
    "UV_OFFLINE": "1",
    "UV_PYTHON_DOWNLOADS": "never",
    "GOPROXY": "off",
    "GOFLAGS": "",
    "GOTOOLCHAIN": "local",
    "CI": "1",
}


@pytest.fixture
def code(tmp_path: Path) -> Project:
    return Project(tmp_path / "ferry")


def tool(code, command, **variables):
    arguments = command.split() if isinstance(command, str) else command
    environment = {**os.environ, **OFFLINE, "CARGO_TARGET_DIR": str(code.root.parent / "built"), **variables}
    done = subprocess.run(
        arguments, cwd=code.root, env=environment, capture_output=True, text=True, timeout=300, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def our_graph(code, key):
    """Each package's normal and dev-dependencies, all by `key`."""
    assert code.json("query findings")["findings"] == []
    packages = {package["uri"]: package for package in code.json("query packages")["packages"]}
    return {
        package[key]: tuple({packages[uri][key] for uri in package[of]} for of in ("dependencies", "dev_dependencies"))
        for package in packages.values()
    }


def command_for(code, file):
    (command,) = code.json(f"query affected --files {file}")["commands"].values()
    return command


def crate(code, folder, name, rest="", version="1.0.0"):
    code.write(f"{folder}/Cargo.toml", f'[package]\nname = "{name}"\nversion = "{version}"\nedition = "2021"\n{rest}\n')
    code.write(f"{folder}/src/lib.rs", f"#[test]\nfn in_{name}() {{}}\n")


def test_cargo(code):
    code.write(
        "Cargo.toml",
        """[workspace]
resolver = "2"
members = ["crates/*", "crates/old/kept"]
exclude = ["crates/old", "vendor"]
[workspace.dependencies]
cash = { path = "crates/money", package = "money" }
[patch.crates-io]
tides = { path = "crates/tides" }
""",
    )
    crate(code, "crates/money", "money", '[dev-dependencies]\nfares = { path = "../fares" }')
    crate(code, "crates/fares", "fares", "[dependencies]\ncash.workspace = true\ntides = '1'")
    crate(code, "crates/tides", "tides", "[build-dependencies.gen]\npath = '../../tools/gen'", "1.4.0")
    crate(code, "crates/target", "target", "[target.'cfg(unix)'.dependencies]\nfares.path = \"../fares\"")
    crate(code, "tools/gen", "gen", '[dependencies]\nmoney = { path = "../../vendor/money" }')
    crate(code, "vendor/money", "money", version="0.1.0")
    crate(code, "crates/old", "old")
    crate(code, "crates/old/kept", "kept")

    metadata = json.loads(tool(code, "cargo metadata --format-version 1"))
    members = {it["id"]: it["name"] for it in metadata["packages"] if it["id"] in metadata["workspace_members"]}
    theirs = {}
    for node in (node for node in metadata["resolve"]["nodes"] if node["id"] in members):
        kinds = {
            members[it["pkg"]]: {of["kind"] for of in it["dep_kinds"]} for it in node["deps"] if it["pkg"] in members
        }
        dev = {name for name, of in kinds.items() if of == {"dev"}}
        theirs[members[node["id"]]] = (set(kinds) - dev, dev)
    assert our_graph(code, "name") == theirs
    assert len(theirs) == 6

    ran = tool(code, [*command_for(code, "crates/fares/src/lib.rs"), "--lib"])
    assert {word for word in ran.split() if word.startswith("in_")} == {"in_fares", "in_money", "in_target"}


def test_cargo_tests_a_member_that_has_the_name_and_version_of_a_dependency(code):
    code.write("Cargo.toml", '[workspace]\nresolver = "2"\nmembers = ["crates/*"]\n')
    released = Project(code.root.parent / "released")
    crate(released, ".", "money")
    for command in ("git init", "git add .", "git -c user.name=ci -c user.email=ci@ferry.test commit -m money"):
        tool(released, command)
    crate(code, "crates/money", "money")
    crate(code, "crates/fares", "fares", f'[dependencies]\nmoney.git = "{released.root.as_uri()}"')

    # Cargo counts even a repository on this disk as the network.
    variables = {"CARGO_NET_OFFLINE": "false", "CARGO_HOME": str(code.root.parent / "cargo")}
    ran = tool(code, [*command_for(code, "crates/money/src/lib.rs"), "--lib"], **variables)
    assert {word for word in ran.split() if word.startswith("in_")} == {"in_money"}


def js_package(code, folder, name, version="1.0.0", **rest):
    manifest = {"name": name, "version": version, "scripts": {"test": "touch tested"}, **rest}
    code.write(f"{folder}/package.json", json.dumps(manifest))


def folders_tested(code):
    return {path.parent.name for path in code.root.glob("**/tested") if "node_modules" not in path.parts}


def test_pnpm(code):
    code.write("package.json", '{"private": true}')
    code.write(
        "pnpm-workspace.yaml",
        "packages: ['packages/**', ./apps/*/, '!**/fixtures/**']\nlinkWorkspacePackages: true\n"
        "catalog: {tides: ^1.2.0}\n",
    )
    js_package(code, "packages/money", "@ferry/money", devDependencies={"fares": "workspace:^"})
    js_package(code, "packages/sea/tides", "tides", "1.4.0")
    js_package(code, "packages/fares", "fares", dependencies={"cash": "workspace:@ferry/money@*", "tides": "catalog:"})
    js_package(code, "packages/fares/fixtures/a", "fixture", dependencies={"gone": "workspace:*"})
    js_package(code, "packages/fares/node_modules/b", "installed")
    js_package(code, "apps/web", "web", dependencies={"f": "link:../../packages/fares", "sea": "npm:tides@~1.4"})
    js_package(code, "apps/cli", "cli", optionalDependencies={"tides": "workspace:../../packages/sea/tides"})

    tool(code, "pnpm install --lockfile-only")

    def links(folder, importer, *tables):
        versions = [it["version"] for table in tables for it in importer.get(table, {}).values()]
        return {os.path.normpath(f"{folder}/{version.removeprefix('link:')}") for version in versions}

    importers = code.load("pnpm-lock.yaml")["importers"]
    theirs = {
        folder: (links(folder, it, "dependencies", "optionalDependencies"), links(folder, it, "devDependencies"))
        for folder, it in importers.items()
        if folder != "."
    }
    assert our_graph(code, "path") == theirs
    assert len(theirs) == 5

    tool(code, command_for(code, "packages/fares/index.js"))
    assert folders_tested(code) == {"fares", "money", "web"}


def test_npm(code):
    code.write("package.json", '{"workspaces": ["packages/*", "!packages/old"]}')
    js_package(code, "packages/money", "@ferry/money", "2.3.1")
    js_package(code, "packages/fares", "fares", dependencies={"@ferry/money": ">= 2.1 <3"})
    js_package(code, "packages/web", "web", dependencies={"fares": "file:../fares"})
    js_package(code, "packages/tides", "tides")
    js_package(code, "packages/old", "old", dependencies={"fares": "*"})

    # This would fail if npm wanted any of them from the registry.
    tool(code, "npm install --package-lock-only --no-audit --no-fund")
    linked = {it["resolved"] for it in json.loads(code.read("package-lock.json"))["packages"].values() if "link" in it}
    assert set(our_graph(code, "path")) == linked

    tool(code, command_for(code, "packages/money/index.js"))
    # Node finds the linked members from the excluded one too.
    assert "old" in folders_tested(code)

    for mark in code.root.glob("packages/*/tested"):
        mark.unlink()
    code.write(".project-state.yaml", "affected_ignore: [packages/old]")
    tool(code, command_for(code, "packages/money/index.js"))
    assert folders_tested(code) == {"money", "fares", "web"}


@pytest.mark.parametrize("manager", ["npm", "pnpm"])
def test_a_root_with_tests_runs_them_beside_those_of_its_members(code, manager):
    js_package(code, ".", "ferry", workspaces=["packages/*"], dependencies={"money": "file:packages/money"})
    js_package(code, "packages/money", "money")
    js_package(code, "packages/tides", "tides")
    if manager == "pnpm":
        code.write("pnpm-workspace.yaml", "packages: [packages/*]")

    tool(code, command_for(code, "packages/money/index.js"))
    assert folders_tested(code) == {"ferry", "money"}
    tool(code, command_for(code, "package.json"))
    assert folders_tested(code) == {"ferry", "money", "tides"}


@pytest.mark.parametrize(("manager", "members"), [("npm", ["web", "."]), ("pnpm", ["web"])])
def test_a_plain_version_can_be_linked_to_the_root(code, manager, members):
    js_package(code, ".", "ferry", workspaces=members)
    js_package(code, "web", "web", dependencies={"ferry": "^1"})

    # Either would fail if it wanted the root from the registry.
    if manager == "pnpm":
        code.write("pnpm-workspace.yaml", f"packages: {members}\nlinkWorkspacePackages: true")
        tool(code, "pnpm install --lockfile-only")
    else:
        tool(code, "npm install --package-lock-only --no-audit --no-fund")
    assert our_graph(code, "name") == {"ferry": (set(), set()), "web": ({"ferry"}, set())}


def python_package(code, folder, name, rest=""):
    code.write(
        f"{folder}/pyproject.toml", f'[project]\nname = "{name}"\nversion = "1"\nrequires-python = ">=3.9"\n{rest}\n'
    )


def test_uv(code):
    python_package(
        code,
        ".",
        "ferry",
        """dependencies = ["Ferry.Fares[island]>=1"]
[tool.uv.workspace]
members = ["libs/*"]
exclude = ["libs/old"]
[tool.uv.sources]
ferry-fares = { workspace = true }
money = [{ workspace = true, marker = "python_version >= '3'" }]""",
    )
    tides = "[tool.uv.sources]\ntides = { workspace = true }"
    python_package(
        code,
        "libs/fares",
        "Ferry_Fares",
        f'dependencies = ["money"]\noptional-dependencies.island = ["tides"]\n{tides}',
    )
    python_package(code, "libs/money", "money", '[dependency-groups]\na = ["ferry_fares"]\nb = [{include-group = "a"}]')
    python_package(code, "libs/tides", "tides")
    python_package(code, "libs/old", "old", 'dependencies = ["money"]')

    tool(code, "uv lock --no-cache")

    def names(*lists):
        return {it["name"] for entries in lists for it in entries}

    theirs = {
        it["name"]: (
            names(it.get("dependencies", []), *it.get("optional-dependencies", {}).values()),
            names(*it.get("dev-dependencies", {}).values()),
        )
        for it in tomllib.loads(code.read("uv.lock"))["package"]
    }
    assert our_graph(code, "name") == theirs
    assert len(theirs) == 4


def go_module(code, folder, rest=""):
    name = folder.rsplit("/", 1)[-1]
    code.write(f"{folder}/go.mod", f"module ferry.test/{name} // ours\n\ngo 1.19\n\n{rest}\n")
    code.write(f"{folder}/{name}_test.go", f'package {name}\nimport "testing"\nfunc TestIt(t *testing.T) {{}}\n')


def test_go(code):
    code.write(
        "go.work", 'go 1.19\n\nuse (\n\t./money\n\t"./libs/fares" // quoted\n\t// ./old\n)\nuse ./web\nuse ./tides\n'
    )
    go_module(code, "money")
    go_module(code, "tides")
    go_module(code, "libs/fares", "require ferry.test/money v0.0.0\nreplace ferry.test/money v0.0.0 => ../../money")
    go_module(
        code,
        "web",
        "require (\n\tferry.test/fares v0.0.0\n\tferry.test/money v0.0.0 // indirect\n)\n"
        "replace ferry.test/fares v0.0.0 => ../libs/fares",
    )
    go_module(code, "old", "require ferry.test/money v0.0.0")

    theirs = {module: (set(), set()) for module in tool(code, "go list -m").split()}
    for user, used in (line.split() for line in tool(code, "go mod graph").splitlines()):
        if user in theirs and used.split("@")[0] in theirs:
            theirs[user][0].add(used.split("@")[0])
    assert our_graph(code, "name") == theirs
    assert len(theirs) == 4

    ran = tool(code, command_for(code, "libs/fares/fares.go"))
    assert {line.split()[1] for line in ran.splitlines()} == {"ferry.test/fares", "ferry.test/web"}
