from tests.ml.conftest import _one_process, clips, code, examples, fast, without
