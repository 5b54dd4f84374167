---
- name: Show the two faults
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Poll
      ansible.builtin.import_tasks: tasks/poll.yml

    - name: Boot data as the file local-data kills the agent
      ansible.builtin.assert:
        that:
          - agents.file.rc != 0
          - "'NotADirectoryError' in agents.file.log"
          - agents.file.deployments == []
          - report.file.findings[0].code == 'local_data_is_file'
          - report.file.deployments[0].state == 'not_merged'

    - name: Boot data inside local-data erases the deployment in silence
      ansible.builtin.assert:
        that:
          - agents.inside.rc == 0
          - agents.inside.deployments == []
          - report.inside.findings[0].code == 'boot_data_in_local_data'
          - report.inside.deployments[0].state == 'shadowed'
