---
- name: Short names, with the short group
  hosts: localhost
  gather_facts: false
  module_defaults:
    group/k8s:
      kubeconfig: "{{ shop_kubeconfig }}"
    k8s:
      namespace: "{{ shop_namespace }}"
  roles:
    - shop

- name: Full names, with the collections' own groups
  hosts: localhost
  gather_facts: false
  collections:
    - kubernetes.core
  module_defaults:
    group/kubernetes.core.k8s:
      kubeconfig: "{{ shop_kubeconfig }}"
    group/community.okd.okd:
      kubeconfig: "{{ shop_kubeconfig }}"
    kubernetes.core.k8s_info:
      namespace: "{{ shop_namespace }}"
  tasks:
    - name: Read by the full name
      kubernetes.core.k8s_info:
        kind: ConfigMap
        name: from-file
      register: read

    - name: Write what was read
      community.okd.k8s:
        namespace: "{{ shop_namespace }}"
        definition:
          apiVersion: v1
          kind: ConfigMap
          metadata:
            name: from-okd
          data:
            copied: "{{ read.resources[0].data.text }}"

    - name: Use a name that only the collections keyword finds
      k8s_cluster_info:
      register: about

    - name: Meet the server's reason
      kubernetes.core.k8s:
        namespace: no-such-namespace
        definition: {apiVersion: v1, kind: ConfigMap, metadata: {name: lost}}
      register: lost
      failed_when: "'NotFound' not in lost.msg"

    - name: Check the lookups and the filters
      ansible.builtin.assert:
        that:
          - about.version.server.kubernetes.major == '1'
          # Only kindred.cluster knows a kind by its short name in lower case, with no api_version.
          - query('kubernetes.core.k8s', kind='deploy', namespace=shop_namespace, kubeconfig=shop_kubeconfig) == []
          - lookup('k8s', kind='cm', namespace=shop_namespace, resource_name='from-okd', kubeconfig=shop_kubeconfig).data.copied | length == 11
          - (read.resources[0] | k8s_config_resource_name) is match('from-file-')
          - (read.resources[0] | kubernetes.core.k8s_config_resource_name) is match('from-file-')
