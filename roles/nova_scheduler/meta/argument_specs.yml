---
argument_specs:
  main:
    short_description: Check and deploy the settings of Nova's scheduler as a drop-in file
    version_added: 0.1.0
    author: kindred.cluster maintainers (!UNKNOWN)
    description:
      - Checks the settings against a Nova release, writes them beside nova.conf, and reports the filters that run on a
        rebuild. After a change it restarts the scheduler, and puts the old file back if that does not stay up.
      - Each variable is the option of M(kindred.cluster.nova_scheduler_config) with the same ending, which says more.
        That module's result is registered as C(nova_scheduler_result).
    options:
      nova_scheduler_release:
        description: Nova's version (V(29)), OpenStack's (V(2024.1)) or the series (V(caracal)).
        type: raw
        required: true
      nova_scheduler_enabled_filters:
        description: The filters' class names, in order. If null, the other files or Nova's default decide.
        type: list
        elements: str
      nova_scheduler_add_filters:
        description: Filters to add at the end of the list that is otherwise in effect.
        type: list
        elements: str
        default: []
        version_added: 0.2.0
      nova_scheduler_remove_filters:
        description: Filters to take out of the list that is otherwise in effect.
        type: list
        elements: str
        default: []
        version_added: 0.2.0
      nova_scheduler_custom_filters:
        description: Out-of-tree filters to make available.
        type: list
        elements: dict
        default: []
        options:
          class_path:
            description: The class, as C(package.module.Class).
            type: str
            required: true
          run_on_rebuild:
            description: Whether the class sets C(RUN_ON_REBUILD).
            type: bool
            default: false
      nova_scheduler_weighers:
        description: Nova's weighers by class name, and others by path. If null, the other files or the default decide.
        type: list
        elements: str
      nova_scheduler_multipliers:
        description: A number for each weigher, by its class name (C(RAMWeigher)) or the start of its option (C(ram)).
        type: dict
        default: {}
      nova_scheduler_options:
        description: Other options, as a mapping under each of C(filter_scheduler), C(scheduler) and C(metrics).
        type: dict
        default: {}
      nova_scheduler_custom_options:
        description: The same for options of out-of-tree classes, whose names and types are not checked.
        type: dict
        default: {}
      nova_scheduler_layout:
        description: Whether Nova reads the file from a configuration folder, or kolla-ansible as an override.
        type: str
        choices: [config_dir, kolla]
        default: config_dir
      nova_scheduler_path:
        description: The file. If null, C(/etc/nova/nova.conf.d/90-scheduler.conf), or for kolla-ansible
          C(/etc/kolla/config/nova/nova-scheduler.conf).
        type: path
      nova_scheduler_read_order:
        description: The files and folders that the scheduler reads, in order. If empty, those on the service's
          command line, or else the layout's usual ones.
        type: list
        elements: path
        default: []
      nova_scheduler_service:
        description: The systemd unit to restart and watch after a change.
        type: str
      nova_scheduler_restart_command:
        description: A command to use instead of systemctl, as a list of words. It must also start a scheduler that
          is down.
        type: list
        elements: str
        default: []
      nova_scheduler_health_command:
        description: The words of a command that succeeds while the scheduler is up.
        type: list
        elements: str
        default: []
      nova_scheduler_settle:
        description: How many seconds the scheduler must stay up.
        type: float
        default: 15
      nova_scheduler_timeout:
        description: The seconds allowed for each command, and for the scheduler to settle.
        type: float
        default: 120
