---
- name: Look for the record of an earlier rollout
  ansible.builtin.stat:
    path: "{{ _kube_scheduler_record_path }}"
    get_checksum: false
    get_mime: false
    get_attributes: false
  register: _kube_scheduler_record_file

- name: Read the record
  ansible.builtin.slurp:
    src: "{{ _kube_scheduler_record_path }}"
  register: _kube_scheduler_record_text
  when: _kube_scheduler_record_file.stat.exists

# A scheduler that is down may be what the new config mends. One that refuses us could never be proven.
- name: Read the running scheduler
  kindred.cluster.kube_scheduler_info:
  register: _kube_scheduler_before
  failed_when: _kube_scheduler_before.reachable is undefined

- name: Note what runs now
  ansible.builtin.set_fact:
    _kube_scheduler_record: "{{ _kube_scheduler_record_text.content | b64decode | from_json if _kube_scheduler_record_file.stat.exists else none }}"
    _kube_scheduler_served: "{{ _kube_scheduler_before.config.profiles | map(attribute='schedulerName') if _kube_scheduler_was_up else none }}"
    _kube_scheduler_manifest_differs: false
    _kube_scheduler_found:
      version: "{{ _kube_scheduler_before.version | default(none) }}"
      kubeconfig: "{{ _kube_scheduler_before.config.clientConnection.kubeconfig | default('/etc/kubernetes/scheduler.conf') }}"
      feature_gates: {}

- name: Check the record's format
  ansible.builtin.import_tasks: ../check_format.yml
  vars:
    _kube_scheduler_record_place: "{{ _kube_scheduler_record_path }}"

- name: Check the static Pod
  ansible.builtin.include_tasks: kubeadm_check.yml
  when: kube_scheduler_setup == 'kubeadm'

- name: Check the config and predict its change
  ansible.builtin.import_tasks: config.yml
  check_mode: true

- name: Keep the checked config
  ansible.builtin.set_fact:
    _kube_scheduler_checked: "{{ _kube_scheduler_config_result }}"

- name: Compare the running scheduler with an unchanged file
  kindred.cluster.kube_scheduler_info:
    config: "{{ _kube_scheduler_checked.config }}"
  register: _kube_scheduler_compared
  when: _kube_scheduler_was_up and _kube_scheduler_checked is not changed

- name: Decide what is due
  ansible.builtin.set_fact:
    _kube_scheduler_phase: checked
    _kube_scheduler_needs_restart: "{{ _kube_scheduler_stale }}"
    _kube_scheduler_resumed: "{{ _kube_scheduler_unfinished }}"
    _kube_scheduler_touched: "{{ _kube_scheduler_unfinished }}"
    _kube_scheduler_due: "{{ _kube_scheduler_stale or _kube_scheduler_unfinished }}"
  vars:
    _kube_scheduler_unfinished: "{{ _kube_scheduler_record is not none and not _kube_scheduler_record.finished }}"
    _kube_scheduler_stale: >-
      {{ _kube_scheduler_manifest_differs or _kube_scheduler_compared is skipped
         or not _kube_scheduler_compared.healthy or _kube_scheduler_compared.drift != [] }}

- name: Predict the restart
  ansible.builtin.debug:
    msg: "{{ 'The scheduler would be restarted.' if _kube_scheduler_needs_restart else 'An unfinished rollout would be completed.' }}"
  changed_when: true
  when: ansible_check_mode and _kube_scheduler_due
