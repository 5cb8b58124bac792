from tests.ml.conftest import _one_process, clips, code, examples
from tests.ml.rules.conftest import add_take, poser, takes
