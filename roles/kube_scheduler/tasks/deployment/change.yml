---
- name: Find the objects that are not there yet
  kindred.cluster.k8s:
    definition: "{{ lookup('ansible.builtin.template', 'second_scheduler.yml.j2') }}"
  delegate_to: localhost
  become: false
  check_mode: true
  changed_when: false
  diff: false
  register: _kube_scheduler_tried

- name: Work out what a rollback needs
  ansible.builtin.set_fact:
    _kube_scheduler_record: >-
      {%- set earlier, created = _kube_scheduler_record, [] -%}
      {%- for object in _kube_scheduler_tried.result.results | selectattr('method', '==', 'create') | map(attribute='result') -%}
      {%-   set names = object.metadata | dict2items | selectattr('key', 'in', ['name', 'namespace']) | items2dict -%}
      {%-   set _ = created.append({'apiVersion': object.apiVersion, 'kind': object.kind, 'metadata': names}) -%}
      {%- endfor -%}
      {%- set old = _kube_scheduler_deployment.resources[0] | default(none) -%}
      {{ earlier | combine({'created': (earlier.created + created) | unique}) if earlier else {
           'format': 1,
           'created': created,
           'deployment': old and {'labels': old.metadata.labels, 'annotations': old.metadata.annotations | default({}), 'spec': old.spec},
         } }}

- name: Change the second scheduler
  delegate_to: localhost
  become: false
  block:
    - name: Record that a rollout has begun
      kindred.cluster.k8s:
        definition:
          apiVersion: v1
          kind: ConfigMap
          metadata:
            namespace: "{{ kube_scheduler_namespace }}"
            name: "{{ kube_scheduler_name }}-rollout"
          data:
            rollout.json: "{{ _kube_scheduler_record | to_json }}"
      diff: false

    - name: Note that a failure is to be rolled back
      ansible.builtin.set_fact:
        _kube_scheduler_touched: true

    - name: Write the objects and wait until the Deployment is ready
      kindred.cluster.k8s:
        definition: "{{ lookup('ansible.builtin.template', 'second_scheduler.yml.j2') }}"
        apply: true
        wait: true
        wait_timeout: "{{ kube_scheduler_timeout }}"
      diff: false

    - name: List the scheduler's Pods
      kindred.cluster.k8s_info:
        api_version: v1
        kind: Pod
        namespace: "{{ kube_scheduler_namespace }}"
        label_selectors: ["{{ _kube_scheduler_selector }}"]
      register: _kube_scheduler_pods

    # A scheduler without its Lease is healthy and schedules nothing. A holder is named HOSTNAME_UUID.
    - name: Wait until a new Pod holds the Lease
      kindred.cluster.k8s_info:
        api_version: coordination.k8s.io/v1
        kind: Lease
        namespace: "{{ _kube_scheduler_election.resourceNamespace }}"
        name: "{{ _kube_scheduler_election.resourceName }}"
      register: _kube_scheduler_lease
      until: (_kube_scheduler_lease.resources[0].spec.holderIdentity | default('')).partition('_')[0] in _kube_scheduler_hostnames
      retries: "{{ _kube_scheduler_retries }}"
      delay: "{{ _kube_scheduler_delay }}"
      when: _kube_scheduler_elects
      vars:
        _kube_scheduler_hostnames: >-
          {{ _kube_scheduler_pods.resources | selectattr('metadata.deletionTimestamp', 'undefined')
             | map(attribute='spec.nodeName' if kube_scheduler_pod_spec.hostNetwork | default(false) else 'metadata.name') }}

- name: Prove the live config, where the scheduler's port can be reached
  when: kube_scheduler_endpoint.url is defined
  block:
    - name: Wait until the scheduler is healthy
      kindred.cluster.kube_scheduler_info:
        config: "{{ _kube_scheduler_checked.config }}"
      register: _kube_scheduler_after
      until: _kube_scheduler_after.healthy | default(false)
      retries: "{{ _kube_scheduler_retries }}"
      delay: "{{ _kube_scheduler_delay }}"

    - name: Prove the live config
      ansible.builtin.import_tasks: ../compare.yml
