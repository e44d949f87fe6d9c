"""``famulus-logic init``."""


def init() -> None:
    """Start a project in this folder, with commented settings and the sample collections."""
    from famulus_pipeline.cli.terminal import say
    from famulus_pipeline.project.folder import SETTINGS_FILE, Project
    from famulus_pipeline.project.scaffold import add_basics, add_sample

    home = Project.open().home
    new = [*add_basics(home), *add_sample(home)]
    names = {"/".join(path.relative_to(home).parts[:2]) for path in new}
    print(f"Wrote {', '.join(sorted(names))} in {home}." if new else f"{home} lacks nothing.")
    if SETTINGS_FILE not in names:
        say(f"{SETTINGS_FILE} was there already, and is as it was.")
    say("Next: famulus-logic refresh")
