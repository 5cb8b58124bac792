from tests.ml.rules.conftest import poser, takes
