---
- name: A bundle does not delete another team's data
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Another team has a Secret in a namespace
      kindred.cluster.k8s:
        definition:
          - {apiVersion: v1, kind: Namespace, metadata: {name: payments}}
          - {apiVersion: v1, kind: Secret, metadata: {name: their-key, namespace: payments}, stringData: {key: demo}}

    - name: Install a bundle that lists that namespace, then remove the bundle
      kindred.cluster.k8s_bundle:
        name: reports
        namespace: default
        state: "{{ item }}"
        definition:
          - {apiVersion: v1, kind: Namespace, metadata: {name: payments}}
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: reports, namespace: payments}}
      loop: [present, absent]

    - name: Show what is left in the namespace
      ansible.builtin.debug:
        msg: "Still there: {{ query('kindred.cluster.k8s', kind='Secret', namespace='payments') | map(attribute='metadata.name') | join(', ') }}"
