"""Kill the server or a worker 100 times while clips are coded, added, learned from, exported and erased."""

import sys
import tempfile
from pathlib import Path

from tests.crashes import Drill
from tests.processes import Installation, lab_services
from tests.study_files import write_study

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_study(Path(scratch), subjects=2, clips=1)
        drill = Drill(Installation(Path(scratch, "home"), **lab_services()), Path(scratch))
        print(drill.run(kills=int(sys.argv[1]) if sys.argv[1:] else 100))
