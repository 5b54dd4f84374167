---
# One process on the host does all three, so that no pause between tasks leaves a scheduler down.
- name: Check the settings, write them and restart the scheduler
  kindred.cluster.nova_scheduler_config:
    release: "{{ nova_scheduler_release }}"
    enabled_filters: "{{ nova_scheduler_enabled_filters }}"
    add_filters: "{{ nova_scheduler_add_filters }}"
    remove_filters: "{{ nova_scheduler_remove_filters }}"
    custom_filters: "{{ nova_scheduler_custom_filters }}"
    weighers: "{{ nova_scheduler_weighers }}"
    multipliers: "{{ nova_scheduler_multipliers }}"
    options: "{{ nova_scheduler_options }}"
    custom_options: "{{ nova_scheduler_custom_options }}"
    layout: "{{ nova_scheduler_layout }}"
    path: "{{ nova_scheduler_path }}"
    read_order: "{{ nova_scheduler_read_order }}"
    service: "{{ nova_scheduler_service }}"
    restart_command: "{{ nova_scheduler_restart_command }}"
    health_command: "{{ nova_scheduler_health_command }}"
    settle: "{{ nova_scheduler_settle }}"
    timeout: "{{ nova_scheduler_timeout }}"
  register: nova_scheduler_result

- name: Report the filters that run on a rebuild
  ansible.builtin.debug:
    msg: >-
      Run on a rebuild: {{ nova_scheduler_result.rebuild.run | join(', ') or 'none' }}.
      Skipped: {{ nova_scheduler_result.rebuild.skipped | join(', ') or 'none' }}.{{
      (' Not known: ' ~ nova_scheduler_result.rebuild.unknown | join(', ') ~ '.')
      if nova_scheduler_result.rebuild.unknown else '' }}
  when: nova_scheduler_result is succeeded
