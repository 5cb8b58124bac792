from tests.ml.meng2018.conftest import examples, filmed
