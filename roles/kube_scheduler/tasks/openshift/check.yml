---
- name: Read OpenShift's Scheduler
  kindred.cluster.k8s_info:
    api_version: config.openshift.io/v1
    kind: Scheduler
    name: cluster
  delegate_to: localhost
  become: false
  register: _kube_scheduler_objects

- name: Read the operator
  ansible.builtin.import_tasks: operator.yml
  vars:
    _kube_scheduler_awaited: true

- name: See that this is OpenShift 4
  ansible.builtin.assert:
    that: _kube_scheduler_objects.resources != [] and _kube_scheduler_operator.resources != []
    fail_msg: >-
      The cluster has no Scheduler and KubeScheduler named 'cluster', so it is not OpenShift 4 with a control plane of
      its own. Correct kube_scheduler_connection or kube_scheduler_setup.
    quiet: true

- name: Read the profile, and the record of an unfinished rollout
  ansible.builtin.set_fact:
    _kube_scheduler_old_profile: "{{ _kube_scheduler_object.spec.profile | default('') }}"
    _kube_scheduler_differs: "{{ _kube_scheduler_object.spec.profile | default('LowNodeUtilization', true) != kube_scheduler_openshift_profile }}"
    _kube_scheduler_record: "{{ _kube_scheduler_object.metadata.annotations[_kube_scheduler_annotation] | default('null') | from_json }}"
  vars:
    _kube_scheduler_object: "{{ _kube_scheduler_objects.resources[0] }}"

- name: Check the record's format
  ansible.builtin.import_tasks: ../check_format.yml
  vars:
    _kube_scheduler_record_place: The annotation {{ _kube_scheduler_annotation }} of the Scheduler

- name: See that the operator is not rolling out something else
  ansible.builtin.assert:
    that: _kube_scheduler_settled
    fail_msg: >-
      Not every control-plane node runs the scheduler's revision {{ _kube_scheduler_revision }} yet. Run again when
      `oc get clusteroperator kube-scheduler` has stopped progressing.
    quiet: true
  when: _kube_scheduler_differs and _kube_scheduler_record is none

- name: Decide what is due
  ansible.builtin.set_fact:
    _kube_scheduler_phase: checked
    _kube_scheduler_touched: "{{ _kube_scheduler_record is not none }}"
    _kube_scheduler_due: "{{ _kube_scheduler_differs or _kube_scheduler_record is not none }}"

- name: Predict the change
  ansible.builtin.include_tasks: patch.yml
  when: ansible_check_mode and _kube_scheduler_due
  vars:
    _kube_scheduler_patch:
      profile: "{{ kube_scheduler_openshift_profile }}"
      record: null
