---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the restarts, and that the scheduler runs on the first file
      vars:
        deployed: "{{ lookup('ansible.builtin.file', nova_scheduler_path) }}"
      ansible.builtin.assert:
        that:
          - lookup('ansible.builtin.file', unit ~ '/restarts').split() == ['active', 'failed', 'active']
          - deployed == lookup('ansible.builtin.file', unit ~ '/running/90-scheduler.conf')
          - "'enabled_filters = ComputeFilter,ImagePropertiesFilter,LicenceFilter' in deployed"
          - (unit ~ '/nova.conf.d/.90-scheduler.conf.pending') is not exists

    - name: Read the settings in effect
      kindred.cluster.nova_scheduler_info:
        release: "{{ nova_scheduler_release }}"
        path: "{{ nova_scheduler_path }}"
        service: "{{ nova_scheduler_service }}"
      environment: "{{ with_stand_in }}"
      register: scheduler

    - name: Check that the drop-in wins, in the order that the unit gives
      ansible.builtin.assert:
        that:
          - scheduler.settings.scheduler.max_attempts.source == nova_scheduler_path
          - scheduler.read_order_source == 'service'
          - scheduler.findings == []
