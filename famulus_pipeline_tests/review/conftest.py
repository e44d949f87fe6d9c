from famulus_pipeline_tests.small_project import small_project  # noqa: F401
