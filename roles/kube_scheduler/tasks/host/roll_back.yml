---
- name: Read the scheduler that is to be replaced
  kindred.cluster.kube_scheduler_info:
  register: _kube_scheduler_failed
  failed_when: false

# The manifest goes last, because the kubelet acts on it at once.
- name: Put the old files back
  ansible.builtin.copy:
    src: "{{ kube_scheduler_state_dir }}/{{ item.backup }}"
    dest: "{{ item.path }}"
    remote_src: true
    follow: true
    mode: "{{ item.mode }}"
    owner: "{{ item.uid | string }}"
    group: "{{ item.gid | string }}"
  loop: >-
    {{ _kube_scheduler_record.files | selectattr('backup') | rejectattr('path', '==', kube_scheduler_manifest_path)
       + _kube_scheduler_record.files | selectattr('path', '==', kube_scheduler_manifest_path) }}
  loop_control:
    label: "{{ item.path }}"
  register: _kube_scheduler_restored
  diff: false

- name: Remove the files that were not there
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: "{{ _kube_scheduler_record.files | rejectattr('backup') | map(attribute='path') }}"

- name: Restart the service with its old config
  ansible.builtin.service:
    name: "{{ kube_scheduler_service }}"
    state: restarted
  register: _kube_scheduler_restarted
  # systemd refuses for some seconds to start a unit that has crashed several times.
  until: _kube_scheduler_restarted is succeeded
  retries: 4
  delay: 5
  when: kube_scheduler_setup == 'service'

- name: Wait until the old scheduler is healthy
  kindred.cluster.kube_scheduler_info:
    previous: "{{ _kube_scheduler_failed if _kube_scheduler_restarts and _kube_scheduler_failed.started_at is defined else omit }}"
  register: _kube_scheduler_back
  until: _kube_scheduler_back.healthy | default(false) and _kube_scheduler_back.restarted is not false
  retries: "{{ _kube_scheduler_rollback_retries }}"
  delay: "{{ _kube_scheduler_delay }}"
  when: _kube_scheduler_before.healthy | default(false) or _kube_scheduler_resumed
  vars:
    _kube_scheduler_restarts: "{{ kube_scheduler_setup == 'service' or _kube_scheduler_restored.results | last is changed }}"

- name: Note the outcome
  ansible.builtin.set_fact:
    _kube_scheduler_outcome: >-
      {{ 'The old files are back, but the scheduler was not healthy before the rollout either.'
         if _kube_scheduler_back is skipped else 'The scheduler is healthy with its old files.' }}
