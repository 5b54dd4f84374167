---
- name: Deploy a filter that Nova cannot import
  hosts: localhost
  gather_facts: false
  environment: "{{ with_stand_in }}"
  tasks:
    - name: Try the role
      block:
        - name: Run the role
          ansible.builtin.include_role:
            name: kindred.cluster.nova_scheduler
          vars:
            nova_scheduler_enabled_filters: [ComputeFilter, ImagePropertiesFilter, AbsentFilter]
            nova_scheduler_custom_filters:
              - class_path: acme.AbsentFilter
      rescue:
        - name: Note the failure
          ansible.builtin.set_fact:
            failure: "{{ ansible_failed_result }}"

    - name: Check that it failed and went back
      ansible.builtin.assert:
        that:
          - failure.rolled_back
          - "'the scheduler runs again' in failure.msg"
