---
- name: Read the operator
  ansible.builtin.import_tasks: operator.yml
  vars:
    _kube_scheduler_awaited: true

# An operator that made no revision of the new profile makes none of the old one either.
- name: Note the revision that must be left behind
  ansible.builtin.set_fact:
    _kube_scheduler_bad_revision: "{{ _kube_scheduler_revision if _kube_scheduler_revision > _kube_scheduler_record.revision else -1 }}"

- name: Set the old profile
  ansible.builtin.import_tasks: patch.yml
  vars:
    _kube_scheduler_patch:
      profile: "{{ _kube_scheduler_record.profile }}"
      record: "{{ _kube_scheduler_record }}"

- name: Wait for the old profile on every node
  ansible.builtin.import_tasks: operator.yml
  vars:
    _kube_scheduler_awaited: "{{ _kube_scheduler_revision > _kube_scheduler_bad_revision and _kube_scheduler_settled }}"
    _kube_scheduler_tries: "{{ _kube_scheduler_rollback_retries }}"

- name: Note the outcome
  ansible.builtin.set_fact:
    _kube_scheduler_outcome: Every node runs the old profile.
