from tests.ml.rules.conftest import add_take, poser, takes
