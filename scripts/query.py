#!/usr/bin/env python3
"""Runs `project-state query --compat` with this script's arguments.

The binary is the one that PROJECT_STATE names, or else `project-state` on the PATH.
"""

import os
import sys
from typing import NoReturn


def main(arguments: list[str]) -> NoReturn:
    binary = os.environ.get("PROJECT_STATE") or "project-state"
    try:
        os.execvp(binary, [binary, "query", "--compat", *arguments])
    except OSError as cause:
        sys.exit(f"cannot run {binary}: {cause.strerror}\n  next: install project-state, or set PROJECT_STATE to it")


if __name__ == "__main__":
    main(sys.argv[1:])
