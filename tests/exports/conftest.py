from tests.imports.conftest import clips, run
