---
software_config_root: /
software_config_init_data: null
software_config_local_data: {}
software_config_allow_shadowing: false
software_config_backup_dir: /var/backups/kindred-software-config
software_config_service: ""
software_config_hook_timeout: 600
