---
- name: Check the second scheduler
  delegate_to: localhost
  become: false
  block:
    - name: Ask the cluster for its version
      kindred.cluster.k8s_cluster_info:
      register: _kube_scheduler_cluster_info
      when: not kube_scheduler_image and kube_scheduler_kubernetes_version is not search('\d+\.\d+\.\d+')

    - name: Choose the image
      ansible.builtin.set_fact:
        _kube_scheduler_image: >-
          {{ kube_scheduler_image or 'registry.k8s.io/kube-scheduler:v' ~ _kube_scheduler_version | regex_search('[0-9]+[.][0-9]+[.][0-9]+') }}
      vars:
        _kube_scheduler_version: "{{ _kube_scheduler_cluster_info.version.server.kubernetes.gitVersion | default(kube_scheduler_kubernetes_version) }}"

    - name: Check the config
      kindred.cluster.kube_scheduler_config:
        scheduler: second
        binary: "{{ kube_scheduler_binary or omit }}"
        feature_gates: "{{ kube_scheduler_feature_gates }}"
        kubernetes_version: "{{ _kube_scheduler_image | regex_search('(?<=:v)1[.][0-9]+(?=[.])') or kube_scheduler_kubernetes_version or omit }}"
        defaults:
          leaderElection:
            resourceName: "{{ kube_scheduler_name }}"
            resourceNamespace: "{{ kube_scheduler_namespace }}"
      register: _kube_scheduler_checked

    - name: Refuse replicas that would race, and a private key in a ConfigMap
      ansible.builtin.fail:
        msg: "{{ _kube_scheduler_faults | selectattr('found') | map(attribute='message') | join(' ') }}"
      when: _kube_scheduler_faults | map(attribute='found') is any
      vars:
        _kube_scheduler_faults:
          - found: "{{ not _kube_scheduler_elects and kube_scheduler_replicas | int > 1 }}"
            message: Without leader election all replicas would schedule at once. Turn it on, or run one replica.
          - found: "{{ _kube_scheduler_checked.config.extenders | default([], true) | map(attribute='tlsConfig.keyData', default='') is any }}"
            message: An extender's keyData would lie in a ConfigMap. Give it a keyFile instead.

    - name: Predict the objects' changes
      kindred.cluster.k8s:
        definition: "{{ lookup('ansible.builtin.template', 'second_scheduler.yml.j2') }}"
        apply: true
      check_mode: true
      register: _kube_scheduler_predicted

    - name: Read the Deployment
      kindred.cluster.k8s_info:
        api_version: apps/v1
        kind: Deployment
        namespace: "{{ kube_scheduler_namespace }}"
        name: "{{ kube_scheduler_name }}"
      register: _kube_scheduler_deployment

    - name: Look for the record of an unfinished rollout
      kindred.cluster.k8s_info:
        api_version: v1
        kind: ConfigMap
        namespace: "{{ kube_scheduler_namespace }}"
        name: "{{ kube_scheduler_name }}-rollout"
      register: _kube_scheduler_records

- name: Read the record
  ansible.builtin.set_fact:
    _kube_scheduler_record: "{{ _kube_scheduler_records.resources[0].data['rollout.json'] | from_json if _kube_scheduler_records.resources else none }}"

- name: Check the record's format
  ansible.builtin.import_tasks: ../check_format.yml
  vars:
    _kube_scheduler_record_place: The ConfigMap {{ kube_scheduler_namespace }}/{{ kube_scheduler_name }}-rollout

- name: Refuse to take over another Deployment
  ansible.builtin.assert:
    that: _kube_scheduler_deployment.resources[0].metadata.labels['kindred.cluster/scheduler'] is defined
    fail_msg: >-
      The Deployment {{ kube_scheduler_namespace }}/{{ kube_scheduler_name }} was not made by this role. Delete it, or
      set another kube_scheduler_name.
    quiet: true
  when: _kube_scheduler_deployment.resources != []

- name: Decide what is due
  ansible.builtin.set_fact:
    _kube_scheduler_phase: checked
    _kube_scheduler_touched: "{{ _kube_scheduler_record is not none }}"
    _kube_scheduler_due: >-
      {{ _kube_scheduler_predicted is changed or _kube_scheduler_record is not none
         or _kube_scheduler_deployment.resources[0].status.availableReplicas | default(0) == 0 }}
