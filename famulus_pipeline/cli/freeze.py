"""``famulus-logic freeze``."""


def freeze(name: str, /) -> None:
    """Write the current result into one archive for citation, with checksums and a datasheet.

    Parameters
    ----------
    name
        The archive becomes frozen/NAME.zip. `report --frozen FILE` reads it anywhere.
    """
    from famulus_pipeline.frozen import freezing
    from famulus_pipeline.project.folder import Project
    from famulus_pipeline.project.hashing import file_sha256

    path = freezing.freeze(Project.open(), name)
    print(f"{path}\nSHA-256 {file_sha256(path)}")
