"""The `facslab` command."""

import os
import sys
from importlib.metadata import version

HELP = """\
usage: facslab COMMAND [options]

  serve         Start facslab and open it in the browser
  demo          Make a small synthetic study to try things on
  adduser       Make an account, or give one a new password or role
  import        Add folders of clips and files of labels to a study
  align         Find the words and phonemes of clips that lack them
  reliability   Report how well two coders agree
  train         Train a model on the curated labels
  evaluate      Score methods on subjects that they have not seen
  prefill       Suggest labels for the clips still to be coded
  export        Write labels or phonemes to files
  frame         Save one frame of a clip as a picture
  backup        Write everything to one file
  restore       Fill an empty data folder from a backup
  worker        Run background jobs, on a lab server

`facslab COMMAND --help` lists a command's options. FACSLAB_HOME names the data folder."""


def main() -> None:
    if sys.argv[1:] in ([], ["help"], ["--help"], ["-h"]):
        print(HELP)
    elif sys.argv[1:] == ["--version"]:
        print(version("facslab"))
    else:
        from django.core.management import execute_from_command_line

        # Windows gives a pipe a code page that lacks the letters of many names.
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")
        execute_from_command_line(["facslab", *sys.argv[1:]])
