---
# A wrong name would otherwise show only after the change.
- name: Check that the service exists
  ansible.builtin.service:
    name: "{{ software_config_service }}"
    state: started
  check_mode: true
  changed_when: false
  when: software_config_service is truthy

- name: Lay out the boot data and the local data
  kindred.cluster.software_config_layout:
    root: "{{ software_config_root }}"
    init_data: "{{ software_config_init_data }}"
    local_data: "{{ software_config_local_data }}"
    allow_shadowing: "{{ software_config_allow_shadowing }}"
    backup_dir: "{{ software_config_backup_dir }}"
  register: software_config_result

# After the change, since the repair itself lets the agent start the deployments that were stuck.
- name: Wait for a running deployment, which the restart would kill  # noqa: no-handler
  kindred.cluster.software_config_info:
    root: "{{ software_config_root }}"
    hook_timeout: "{{ software_config_hook_timeout }}"
  register: _software_config_agents
  when:
    - software_config_service is truthy
    - software_config_result is changed

# Not a handler: a later failure in the play would drop it. An agent that runs a hook reads the change by itself.
- name: Start the service, or restart it after a change
  ansible.builtin.service:
    name: "{{ software_config_service }}"
    state: "{{ 'restarted' if software_config_result is changed else 'started' }}"
  when:
    - software_config_service is truthy
    - not _software_config_agents.hook.running | default(false)
