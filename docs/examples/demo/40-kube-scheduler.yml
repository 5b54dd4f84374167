---
- name: Catch a scheduler config that kube-scheduler would accept and ignore
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check a config with a misspelt resource, which also would not pack
      kindred.cluster.kube_scheduler_config:
        strict: true
        config:
          profiles:
            - pluginConfig:
                - name: NodeResourcesFit
                  args:
                    scoringStrategy:
                      type: MostAllocated
                      resources: [{name: cpus, weight: 1}]
      register: checked
      failed_when: checked.findings | length != 2

    - name: Show the findings
      ansible.builtin.debug:
        msg: "{{ checked.findings | map(attribute='message') }}"

    - name: Write one that packs
      kindred.cluster.kube_scheduler_config:
        dest: "{{ demo_dir }}/kube-scheduler.yaml"
        strict: true
        profiles:
          - {name: default-scheduler, preset: binpack}
