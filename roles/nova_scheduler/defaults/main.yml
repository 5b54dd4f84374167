---
# meta/argument_specs.yml describes these. Null leaves a setting to Nova's other files.
nova_scheduler_enabled_filters: null
nova_scheduler_add_filters: []
nova_scheduler_remove_filters: []
nova_scheduler_custom_filters: []
nova_scheduler_weighers: null
nova_scheduler_multipliers: {}
nova_scheduler_options: {}
nova_scheduler_custom_options: {}

nova_scheduler_layout: config_dir
nova_scheduler_path: null
nova_scheduler_read_order: []

nova_scheduler_service: null
nova_scheduler_restart_command: []
nova_scheduler_health_command: []
nova_scheduler_settle: 15
nova_scheduler_timeout: 120
