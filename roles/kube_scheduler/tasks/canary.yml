---
- name: Have a Pod bound by each profile
  delegate_to: localhost
  become: false
  block:
    - name: Wait until the canary Pods are bound
      kindred.cluster.k8s:
        definition: "{{ lookup('ansible.builtin.template', 'canaries.yml.j2') | from_yaml_all | select }}"
        wait: true
        wait_condition: {type: PodScheduled, status: "True"}
        wait_timeout: "{{ kube_scheduler_canary_timeout }}"
  always:
    - name: Delete the canary Pods, also those of a killed run
      kindred.cluster.k8s:
        state: absent
        api_version: v1
        kind: Pod
        namespace: "{{ kube_scheduler_canary_namespace }}"
        label_selectors:
          - kindred.cluster/scheduler-canary={{ kube_scheduler_name if kube_scheduler_setup == 'deployment' else 'default-scheduler' }}
        delete_options: {gracePeriodSeconds: 0}
