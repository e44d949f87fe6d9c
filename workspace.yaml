load_from:
  - python_module:
      module_name: famulus_pipeline.definitions
      location_name: famulus-logic
