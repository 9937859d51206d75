import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.linux
def test_damaged_files_are_read_or_refused_within_the_caps():
    command = [sys.executable, "-m", "tests.fuzzing", "600"]
    outcomes = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[3]))
    assert min(outcomes["read"], outcomes["refused"]) > 100
