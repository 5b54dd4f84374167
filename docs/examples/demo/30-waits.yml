---
- name: A wait that fails says why
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Run a Job whose Pod fails
      kindred.cluster.k8s:
        namespace: default
        wait: true
        definition:
          apiVersion: batch/v1
          kind: Job
          metadata:
            name: migrate
          spec:
            backoffLimit: 0
            template:
              spec:
                restartPolicy: Never
                containers:
                  - name: migrate
                    image: fails
      register: migration
      failed_when: migration.msg | default('') is not search('BackoffLimitExceeded')

    - name: The task stopped at once, with this report
      ansible.builtin.debug:
        msg: "{{ migration.msg }}"
