---
breaking_changes:
  - nova_scheduler role, nova_scheduler_config - an ``enabled_filters`` that lacks a filter of nova.conf fails, where it
    warned and dropped the filter. Add the filter to your list, or name it in ``remove_filters``.
  - nova_scheduler role, nova_scheduler_config - fail, where they warned, if the scheduler may never use the drop-in's values.
    This affects a scheduler whose command line is hidden, as in a container, while nova.conf sets the same option, and a
    ``path`` where the unit does not look. Give ``read_order``.
  - nova_scheduler role, nova_scheduler_config - a ``restart_command`` that only reloads is refused, since it cannot roll back.
    Give one that stops and starts the scheduler.
  - nova_scheduler role, nova_scheduler_config - ``metrics.weight_setting`` needs ``metrics.required`` or MetricsFilter, since
    by Nova's default one host without the metric fails every request. Set ``required``.
  - match_capabilities - hosts from Nova's API are judged under the scheduler's names, and ``passes`` is null where the API
    does not show a value. If you matched the API's names, such as ``capabilities:vcpus``, use the one that ``reason`` gives.
  - software_config role - an agent whose deployment outlasts ``software_config_hook_timeout`` is left running, where it was
    restarted and the deployment lost. If you need the restart, raise the timeout.
  - software_config role, its module and filters - ``init_data`` that names nothing to poll is refused. Give the server's
    metadata, or its attribute ``os_collect_config``.
  - kube_scheduler role and modules - an extender's private key in the config (``inline-key``) is an error. Use ``keyFile``.
  - kube_scheduler role - the values of ``--profiling``, ``--contention-profiling`` and ``--kube-api-*`` go into the config,
    since a config file turns those flags off. Schedulers with such flags restart once. To keep the default, remove the flag.
minor_changes:
  - software_config role, software_config_layout - write the agent's first config file, with mode 0600, so that one run takes
    a new server to an agent that polls. The first-boot filters add that file when given ``init_data``.
  - software_config role - starts ``software_config_service`` if it is stopped.
  - lint_extra_specs - ``unknown_field`` names a key that the scheduler's hosts never have, such as ``capabilities:vcpus``.
bugfixes:
  - software_config_info - a deployment that nothing will signal is ``never_signalled``, with the error ``signal_missing``, and
    one that wrote an ``error_output`` is ``failed``.
  - match_capabilities - ``left_to_placement`` has every spec that Nova turns into a request to Placement, such as ``hw:tpm_version``.
  - nova_scheduler role, nova_scheduler_config - ``settle`` counts from when the unit's process has loaded, so a slow start no
    longer hides a crash.
