---
- name: Read the static Pod's manifest
  ansible.builtin.slurp:
    src: "{{ kube_scheduler_manifest_path }}"
  register: _kube_scheduler_manifest_text

- name: Work out the manifest with the flag and the mount
  ansible.builtin.set_fact:
    _kube_scheduler_manifest: "{{ _kube_scheduler_edit.manifest }}"
    _kube_scheduler_manifest_differs: "{{ _kube_scheduler_edit.manifest != _kube_scheduler_pod }}"
    _kube_scheduler_found: "{{ _kube_scheduler_found | combine(_kube_scheduler_edit.found) }}"
  vars:
    _kube_scheduler_pod: "{{ _kube_scheduler_manifest_text.content | b64decode | from_yaml }}"
    _kube_scheduler_edit: "{{ lookup('ansible.builtin.template', 'static_pod.json.j2') | from_json }}"

- name: Predict the manifest's change
  ansible.builtin.copy:
    content: "{{ _kube_scheduler_manifest | to_nice_yaml(indent=2) }}"
    dest: "{{ kube_scheduler_manifest_path }}"
    mode: "0600"
  when: ansible_check_mode and _kube_scheduler_manifest_differs

- name: Read kubeadm's record of the cluster
  kindred.cluster.k8s_info:
    api_version: v1
    kind: ConfigMap
    namespace: kube-system
    name: kubeadm-config
  delegate_to: localhost
  become: false
  register: _kube_scheduler_kubeadm_config
  when: kube_scheduler_update_kubeadm_config | bool

- name: See that kubeadm can be told of the change
  ansible.builtin.assert:
    that: _kube_scheduler_kubeadm_config.resources[0].data.ClusterConfiguration is defined
    fail_msg: >-
      The cluster has no ClusterConfiguration in the ConfigMap kube-system/kubeadm-config. Point
      kube_scheduler_connection at the cluster of these hosts, or set kube_scheduler_update_kubeadm_config to false.
    quiet: true
  when: kube_scheduler_update_kubeadm_config | bool

- name: See that every host has the file at the same path
  ansible.builtin.assert:
    that: _kube_scheduler_member_vars | map(attribute='_kube_scheduler_path') | unique | length == 1
    fail_msg: kubeadm keeps one path for all hosts. Give them the same kube_scheduler_config_path.
    quiet: true
  when: kube_scheduler_update_kubeadm_config | bool
