import compileall
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import tideover

PROGRAM = """
import sys
sys.path += sys.argv[1:]
from tideover.lifecycle import quick_start
quick_start.begin()
quick_start.import_apsw()
import apsw, collections.abc
from tideover.base import events
row = apsw.Connection("").execute("SELECT :x", collections.UserDict(x=1)).fetchone()
print(type(events.__loader__).__name__, events.STOP, row)
"""


def test_bytecode_is_used_only_while_it_matches_its_source(tmp_path):
    copy = tmp_path / "tideover"
    shutil.copytree(Path(tideover.__file__).parent, copy, ignore=shutil.ignore_patterns("*.pyc"))
    compileall.compile_dir(copy / "base", quiet=1)
    command = [sys.executable, "-I", "-S", "-c", PROGRAM, tmp_path, sysconfig.get_path("platlib")]
    assert subprocess.check_output(command).split() == [b"_CompiledModules", b"stop", b"(1,)"]
    source = copy / "base" / "events.py"
    source.write_text(source.read_text().replace('"stop"', '"halt"'))
    os.utime(source, (1e9, 1e9))
    assert subprocess.check_output(command).split() == [b"SourceFileLoader", b"halt", b"(1,)"]
