---
- name: Start this host from a clean state
  ansible.builtin.set_fact:
    _kube_scheduler_host: {name: "{{ inventory_hostname }}"}

- name: Check every host, then change one at a time
  module_defaults:
    kindred.cluster.kube_scheduler_host:
      setup: "{{ kube_scheduler_setup }}"
      src: "{{ kube_scheduler_src }}"
      config: "{{ kube_scheduler_config }}"
      profiles: "{{ kube_scheduler_profiles }}"
      kubernetes_version: "{{ kube_scheduler_kubernetes_version }}"
      binary: "{{ kube_scheduler_binary }}"
      feature_gates: "{{ kube_scheduler_feature_gates }}"
      extra_plugins: "{{ kube_scheduler_extra_plugins }}"
      strict: "{{ kube_scheduler_strict }}"
      ignore: "{{ kube_scheduler_ignore }}"
      endpoint: "{{ kube_scheduler_endpoint }}"
      timeout: "{{ kube_scheduler_timeout }}"
      config_path: "{{ kube_scheduler_config_path }}"
      state_dir: "{{ kube_scheduler_state_dir }}"
      manifest_path: "{{ kube_scheduler_manifest_path }}"
      service: "{{ kube_scheduler_service }}"
      log_command: "{{ kube_scheduler_log_command }}"
      plan: "{{ _kube_scheduler_host.plan | default({}) }}"
  vars:
    _kube_scheduler_tells_kubeadm: "{{ kube_scheduler_setup == 'kubeadm' and kube_scheduler_update_kubeadm_config | bool }}"
  block:
    - name: Check the config and the host
      kindred.cluster.kube_scheduler_host:
        step: check
      register: _kube_scheduler_step

    - name: Check the config against the cluster, if the role is given one
      kindred.cluster.kube_scheduler_cluster_info:
        config: "{{ _kube_scheduler_step.expected }}"
        kubernetes_version: "{{ _kube_scheduler_step.kubernetes_version }}"
        ignore: "{{ kube_scheduler_ignore }}"
        canary: "{{ _kube_scheduler_canary if kube_scheduler_canary | bool and _kube_scheduler_step.due else omit }}"
        kubeadm: "{{ _kube_scheduler_tells_kubeadm }}"
      when: "[kube_scheduler_lock | bool, kube_scheduler_canary | bool, _kube_scheduler_tells_kubeadm, kube_scheduler_connection] is any"
      delegate_to: localhost
      become: false

    - name: Keep the plan
      ansible.builtin.set_fact:
        _kube_scheduler_host: "{{ _kube_scheduler_host | combine({'plan': _kube_scheduler_step}) }}"

    - name: Go on only if every host passed its checks
      ansible.builtin.fail:
        msg: >-
          {{ 'kubeadm keeps one path for all hosts. Give them the same kube_scheduler_config_path.' if _kube_scheduler_rollout.checked
             else 'Another host failed its checks, so no scheduler was touched. Correct what that host reports.' }}
      when: not _kube_scheduler_rollout.checked or (_kube_scheduler_tells_kubeadm and _kube_scheduler_rollout.config_paths | length > 1)

    - name: Roll out
      ansible.builtin.include_tasks: rollout.yml
      when: not ansible_check_mode and _kube_scheduler_rollout.due != []

    - name: Keep the config through kubeadm upgrade
      kindred.cluster.kube_scheduler_kubeadm:
        config_path: "{{ kube_scheduler_config_path }}"
        updated_hosts: "{{ ansible_play_hosts | length }}"
      when: _kube_scheduler_tells_kubeadm and inventory_hostname == ansible_play_hosts | last
      delegate_to: localhost
      become: false
