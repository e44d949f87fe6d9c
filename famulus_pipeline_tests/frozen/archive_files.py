"""Reading and altering the files of a frozen result."""

import hashlib
import io
import zipfile

import polars as pl


def texts_in(archive):
    with zipfile.ZipFile(archive) as members:
        return {
            name: pl.read_parquet(io.BytesIO(members.read(name))).write_ndjson()
            if name.endswith(".parquet")
            else members.read(name).decode()
            for name in members.namelist()
        }


def altered(archive, target, change):
    with zipfile.ZipFile(archive) as members, zipfile.ZipFile(target, "w") as copy:
        files = {name: members.read(name) for name in members.namelist()}
        change(files)
        for name, content in files.items():
            copy.writestr(name, content)
    return target


def listed(files, name, content):
    """Put a file in, with a checksum that fits it."""
    lines = [line for line in files["SHA256SUMS"].splitlines() if not line.endswith(name.encode())]
    lines.append(f"{hashlib.sha256(content).hexdigest()}  {name}".encode())
    files.update({name: content, "SHA256SUMS": b"\n".join(lines)})
