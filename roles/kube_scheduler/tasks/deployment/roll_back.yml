---
- name: Put the second scheduler back
  delegate_to: localhost
  become: false
  block:
    - name: Put the old Deployment back and wait until it is ready
      kindred.cluster.k8s:
        definition:
          apiVersion: apps/v1
          kind: Deployment
          metadata:
            namespace: "{{ kube_scheduler_namespace }}"
            name: "{{ kube_scheduler_name }}"
            labels: "{{ _kube_scheduler_record.deployment.labels }}"
            annotations: "{{ _kube_scheduler_record.deployment.annotations }}"
          spec: "{{ _kube_scheduler_record.deployment.spec }}"
        force: true
        wait: true
        wait_timeout: "{{ _kube_scheduler_rollback_timeout }}"
      when: _kube_scheduler_record.deployment is not none

    - name: Delete the objects that were not there
      kindred.cluster.k8s:
        state: absent
        definition: "{{ _kube_scheduler_record.created | reverse }}"

- name: Note the outcome
  ansible.builtin.set_fact:
    _kube_scheduler_outcome: "{{ 'The old Deployment is ready.' if _kube_scheduler_record.deployment else 'What the rollout made is deleted.' }}"
