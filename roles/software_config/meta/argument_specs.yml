---
argument_specs:
  main:
    short_description: Put Heat's software-config data on the paths where its agents expect it
    version_added: 0.1.0
    author: kindred.cluster maintainers (!UNKNOWN)
    description:
      - Runs M(kindred.cluster.software_config_layout), and restarts a service if that changed anything.
        It first waits for a deployment that is running.
    options:
      software_config_root:
        description: The directory that stands for C(/), such as a mounted image or a chroot.
        type: path
        default: /
      software_config_init_data:
        description: The boot data or a server's attribute C(os_collect_config), as a mapping or as JSON text.
          Without it, the host's own copy is used.
        type: raw
      software_config_local_data:
        description:
          - Files for the C(local-data) directory. A key is a file name, and its value a mapping or JSON text.
          - The value V(null) removes the file. Files that are not named stay.
        type: dict
        default: {}
      software_config_allow_shadowing:
        description: Accept local data that sets C(deployments) and so replaces those from Heat.
        type: bool
        default: false
      software_config_backup_dir:
        description: Where backups go, inside the root and outside the agents' folders.
        type: str
        default: /var/backups/kindred-software-config
      software_config_service:
        description: The agent's service on the managed host, which is started, and restarted after a change. Empty for none.
        type: str
        default: ""
      software_config_hook_timeout:
        description:
          - How many seconds to wait for a running deployment before the restart, which would kill its hook.
          - After that the role warns and leaves the service running. It reads the change at its next poll.
        type: float
        default: 600
        version_added: 0.2.0
