---
- name: Converge
  hosts: localhost
  gather_facts: false
  environment: "{{ with_stand_in }}"
  roles:
    - role: kindred.cluster.nova_scheduler
      vars:
        nova_scheduler_enabled_filters: [ComputeFilter, ImagePropertiesFilter, LicenceFilter]
        nova_scheduler_custom_filters:
          - {class_path: acme.LicenceFilter, run_on_rebuild: true}
        nova_scheduler_multipliers: {ram: -1}
        nova_scheduler_options:
          scheduler: {max_attempts: 5}
