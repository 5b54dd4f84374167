---
minor_changes:
  - nova_scheduler role, nova_scheduler_config - ``add_filters`` and ``remove_filters`` edit the list of filters in
    nova.conf instead of replacing it.
  - nova_scheduler role, nova_scheduler_config - warn of each filter of nova.conf that ``enabled_filters`` drops, and
    return them as ``lost_filters``.
  - nova_scheduler role, nova_scheduler_config - warn of a misspelt section and of a scheduler option in another section,
    such as ``[DEFAULT]``, and of a ``restart_command`` that only reloads.
  - lint_extra_specs - check keys and values by the rules of Nova's API. A value that it refuses is the error
    ``invalid_value``, and a key that it does not know is the warning ``unknown_key``.
  - match_capabilities - ``left_to_placement`` names the ``trait:`` and ``resources:`` specs, which it does not check.
bugfixes:
  - nova_scheduler role, nova_scheduler_config - fail before a restart when the settings of all files together would keep
    the scheduler from starting, for example with a removed filter in nova.conf.
  - nova_scheduler role, nova_scheduler_config - read the command line of ``service``, and fail instead of reporting a
    change when Nova would not read the drop-in or would override it.
  - nova_scheduler role, nova_scheduler_config - accept a filter that ``available_filters`` declares in another file.
