"""One module a stage. Each imports its libraries in ``build``, so that checking is cheap."""
