"""Running a `warpstep` command, or any other, as a user would."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WARPSTEP_TEST_BUILD", ROOT / "build"))
TOOLS = ROOT / "build/deps/tools/bin"
DATA = ROOT / "tests/data"


@dataclass
class Command:
    program: Path
    environment: dict

    def __call__(self, *arguments, status=0, variables=None, **options):
        """Runs it to its end, and fails unless it exits with `status`. `options` go to subprocess.run."""
        environment = self.environment | (variables or {})
        done = subprocess.run([self.program, *arguments], env=environment, capture_output=True, text=True, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done


def private_environment(folder):
    """What is saved goes into `folder`. Compiled programs go to the cache that all tests share."""
    return dict(os.environ) | {
        "XDG_CACHE_HOME": str(BUILD / "test-cache"),
        "XDG_CONFIG_HOME": str(folder / "config"),
        "XDG_DATA_HOME": str(folder / "data"),
    }
