---
- name: Explain and repair a server whose Heat deployment is stuck
  hosts: localhost
  gather_facts: false
  vars:
    server: "{{ demo_dir }}/heat-server"
  tasks:
    - name: Make the agent's folder
      ansible.builtin.file:
        path: "{{ server }}/var/lib/os-collect-config"
        state: directory
        mode: "0755"

    - name: Put the boot data where a directory belongs
      ansible.builtin.copy:
        dest: "{{ server }}/var/lib/os-collect-config/local-data"
        content: '{"deployments": [], "os-collect-config": {"collectors": ["request", "local"]}}'
        mode: "0644"

    - name: Look at the server
      kindred.cluster.software_config_info:
        root: "{{ server }}"
      register: agents

    - name: Say what is wrong
      ansible.builtin.debug:
        msg: "{{ agents.findings[0].message }}"

    - name: Repair it
      ansible.builtin.include_role:
        name: kindred.cluster.software_config
      vars:
        software_config_root: "{{ server }}"

    - name: Say what the role did
      ansible.builtin.debug:
        msg: "{{ steps | map(attribute='action') | zip(steps | map(attribute='path')) | map('join', ' ') }}"
      vars:
        steps: "{{ software_config_result.steps }}"
