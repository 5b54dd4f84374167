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
