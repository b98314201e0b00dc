"""Turns JSON Lines into bare Avro data and back, with fastavro.

usage: codec.py write|read SCHEMA FILE

A datum is a line of hexadecimal digits.
"""

import io
import json
import sys
from pathlib import Path

import fastavro


def main(verb: str, schema_file: str, file: str) -> None:
    schema = fastavro.parse_schema(json.loads(Path(schema_file).read_text()))
    for line in Path(file).read_text().splitlines():
        if verb == "write":
            out = io.BytesIO()
            fastavro.schemaless_writer(out, schema, json.loads(line), strict=True)
            print(out.getvalue().hex())
        else:
            datum = io.BytesIO(bytes.fromhex(line))
            print(json.dumps(fastavro.schemaless_reader(datum, schema, None)))
            if datum.read():
                sys.exit("bytes follow the datum")


if __name__ == "__main__":
    main(*sys.argv[1:])
