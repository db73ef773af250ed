import pytest

from evenhand.inputs.table import read_table


@pytest.fixture
def write(tmp_path):
    def save(content, name="file.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(write):
    def table(content, columns=("group", "value"), name="file.csv"):
        return read_table(write(content, name), columns)

    return table
