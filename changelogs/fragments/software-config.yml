---
minor_changes:
  - software_config_info - ``hook_timeout`` waits until no deployment is running.
bugfixes:
  - software_config role - wait for a running deployment before the restart, which killed its hook. After
    ``software_config_hook_timeout`` the role warns and restarts. A play that a hook runs no longer restarts the agent.
  - software_config role, software_config_layout - follow a symlink to a directory, such as ``/var/run``, if it stays
    inside the root and only root can change it. The repair was refused when ``cachedir`` was under ``/var/run``.
