from tests.coding.editor.conftest import desk, numbered, talking, warm_context
