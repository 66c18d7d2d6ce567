import json

import pytest

from poda_hf.readers import read_records


@pytest.fixture
def read(tmp_path):
    """Saves bytes, a string or JSON rows as a file, and gives its records."""

    def run(content, name="data.txt", **options):
        if isinstance(content, list):
            content = "".join(json.dumps(row) + "\n" for row in content)
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_records(path, **options))

    return run


@pytest.fixture
def mentions():
    """Each record's (mention, label) pairs."""
    return lambda records: [
        [(record["text"][entity["start"] : entity["end"]], entity["label"]) for entity in record["entities"]]
        for record in records
    ]
