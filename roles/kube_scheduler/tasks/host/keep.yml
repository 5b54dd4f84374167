---
- name: Look at the files that will change
  ansible.builtin.stat:
    path: "{{ item }}"
    follow: true
    get_checksum: false
    get_mime: false
    get_attributes: false
  loop: "{{ [kube_scheduler_config_path] + ([kube_scheduler_manifest_path] if kube_scheduler_setup == 'kubeadm' else []) }}"
  register: _kube_scheduler_old_files

# After a killed run the files may be half new, and its copies are the last good ones.
- name: List the files that are not kept yet
  ansible.builtin.set_fact:
    _kube_scheduler_kept: "{{ _kube_scheduler_record.files if _kube_scheduler_resumed else [] }}"
    _kube_scheduler_to_keep: >-
      {%- set kept, files = _kube_scheduler_record.files | map(attribute='path') | list if _kube_scheduler_resumed else [], [] -%}
      {%- for old in _kube_scheduler_old_files.results if old.item not in kept -%}
      {%-   set backup = (old.item | hash('sha256'))[:8] ~ '-' ~ old.item | basename -%}
      {%-   set _ = files.append({'path': old.item, 'backup': backup, 'mode': old.stat.mode, 'uid': old.stat.uid, 'gid': old.stat.gid}
                                 if old.stat.exists else {'path': old.item, 'backup': none}) -%}
      {%- endfor -%}
      {{ files }}

- name: Make the folder for the old files
  ansible.builtin.file:
    path: "{{ kube_scheduler_state_dir }}"
    state: directory
    mode: "0700"
  when: _kube_scheduler_record is none

- name: Copy the old files
  ansible.builtin.copy:
    src: "{{ item.path }}"
    dest: "{{ kube_scheduler_state_dir }}/{{ item.backup }}"
    remote_src: true
    mode: "0600"
  loop: "{{ _kube_scheduler_to_keep | selectattr('backup') }}"
  loop_control:
    label: "{{ item.path }}"
  diff: false

- name: Record that a rollout has begun
  ansible.builtin.copy:
    content: "{{ {'format': 1, 'finished': false, 'files': _kube_scheduler_kept + _kube_scheduler_to_keep} | to_nice_json }}\n"
    dest: "{{ _kube_scheduler_record_path }}"
    mode: "0600"
  diff: false

- name: Note that this host is to be rolled back on failure
  ansible.builtin.set_fact:
    _kube_scheduler_touched: true
    _kube_scheduler_record:
      files: "{{ _kube_scheduler_kept + _kube_scheduler_to_keep }}"
