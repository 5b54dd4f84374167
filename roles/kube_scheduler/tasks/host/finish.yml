---
- name: Record that the rollout has ended
  ansible.builtin.copy:
    content: "{{ {'format': 1, 'finished': true, 'files': _kube_scheduler_record.files} | to_nice_json }}\n"
    dest: "{{ _kube_scheduler_record_path }}"
    mode: "0600"
  diff: false
