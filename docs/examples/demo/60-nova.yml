---
- name: Explain "No valid host", and catch a scheduler config that Nova would die on
  hosts: localhost
  gather_facts: false
  vars:
    compute_hosts:
      - {host: compute-1, vcpus_total: 64, stats: {gpu: a100}}
      - {host: compute-2, vcpus_total: 8, stats: {gpu: h100}}
    specs:
      capabilities:vcpus_total: ">= 16"
      capabilities:gpu: h100
    slips:
      capabilities:vcpus_total: "> 4"
      capability:gpu: h100
      hw:cpu_policy: dedicate
  tasks:
    - name: Show why no host fits the flavor
      ansible.builtin.debug:
        msg: "{{ compute_hosts | kindred.cluster.match_capabilities(specs) | items2dict('name', 'reason') }}"

    - name: Show the specs that cannot mean what they seem to
      ansible.builtin.debug:
        msg: "{{ slips | kindred.cluster.lint_extra_specs | map(attribute='message') }}"

    - name: Try a removed filter and a misspelt option
      kindred.cluster.nova_scheduler_config:
        release: "2025.1"
        path: "{{ demo_dir }}/nova.conf.d/90-scheduler.conf"
        enabled_filters: [ComputeFilter, RamFilter]
        options:
          scheduler: {max_atempts: 5}
      register: refused
      failed_when: refused.msg is not defined

    - name: Show why they were refused
      ansible.builtin.debug:
        msg: "{{ refused.msg.splitlines() }}"

    - name: Write a nova.conf that works on Nova 27
      ansible.builtin.copy:
        dest: "{{ demo_dir }}/nova.conf"
        mode: "0600"
        content: |
          [filter_scheduler]
          enabled_filters = ComputeFilter,ImagePropertiesFilter,AvailabilityZoneFilter

    - name: Check it against a later release
      kindred.cluster.nova_scheduler_info:
        release: 27
        target_release: "2025.1"
        path: "{{ demo_dir }}/nova.conf"
      register: scheduler

    - name: Show what the upgrade would break
      ansible.builtin.debug:
        msg: "{{ scheduler.target.findings | map(attribute='message') }}"
