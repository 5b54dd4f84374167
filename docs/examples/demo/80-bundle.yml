---
- name: Make the cluster match a set of manifests, and take it all away again
  hosts: localhost
  gather_facts: false
  vars:
    base:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: operator}
        spec:
          selector: {matchLabels: {app: operator}}
          template:
            metadata: {labels: {app: operator}}
            spec: {containers: [{name: main, image: operator}]}
      - apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: widgets.bundle.example.com}
        spec:
          group: bundle.example.com
          scope: Namespaced
          names: {kind: Widget, plural: widgets}
          versions:
            - name: v1
              served: true
              storage: true
              schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    first_release:
      - {apiVersion: bundle.example.com/v1, kind: Widget, metadata: {name: main}, spec: {size: 1, debug: true}}
      - {apiVersion: bundle.example.com/v1, kind: Widget, metadata: {name: spare}}
    second_release:
      - {apiVersion: bundle.example.com/v1, kind: Widget, metadata: {name: main}, spec: {size: 1}}
    report: >-
      {% for one in result.objects %}{{ one.action }} {{ one.kind }} {{ one.name }}{{
      ', without ' ~ one.removed_fields | join(' and ') if one.removed_fields else '' }};{% endfor %}
  tasks:
    - name: Install a release whose objects come before their CRD
      kindred.cluster.k8s_bundle:
        name: widgets
        namespace: default
        definition: "{{ first_release + base }}"
      register: result

    - name: Show what was installed
      ansible.builtin.debug:
        msg: "{{ report.split(';') | select }}"

    - name: Plan the next release
      kindred.cluster.k8s_bundle:
        name: widgets
        namespace: default
        definition: "{{ second_release + base }}"
      check_mode: true
      register: plan

    - name: Show the plan, with what it deletes first
      ansible.builtin.debug:
        var: plan.summary

    - name: Move to a release that drops a field and an object
      kindred.cluster.k8s_bundle:
        name: widgets
        namespace: default
        definition: "{{ second_release + base }}"
      register: result

    - name: Show that both went
      ansible.builtin.debug:
        msg: "{{ report.split(';') | select }}"

    - name: Remove the bundle from its record alone
      kindred.cluster.k8s_bundle:
        name: widgets
        namespace: default
        state: absent
      register: result

    - name: Show what was removed
      ansible.builtin.debug:
        msg: "{{ report.split(';') | select }}"
