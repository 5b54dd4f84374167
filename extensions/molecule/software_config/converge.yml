---
- name: Converge
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Repair each root
      ansible.builtin.include_role:
        name: kindred.cluster.software_config
      vars:
        software_config_root: "{{ folder }}/{{ item }}"
        software_config_local_data:
          site.json:
            site: north
      loop: "{{ faults }}"

    - name: Check mode plans the repair
      ansible.builtin.assert:
        that: software_config_result.steps[-1].path == '/var/lib/os-collect-config/local-data/cfn-init-data'
      when: ansible_check_mode
