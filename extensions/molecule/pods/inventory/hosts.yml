---
all:
  children:
    instances:
      hosts:
        first:
        second:
      vars:
        ansible_connection: kindred.cluster.kubectl
        ansible_kubectl_kubeconfig: "{{ kubeconfig }}"
        ansible_kubectl_namespace: "{{ pod_namespace }}"
        ansible_python_interpreter: /python/bin/python3
        ansible_pipelining: true
        # Any image with sh and Python will do, such as python:3.
        image: localhost/python:1
  vars:
    pod_namespace: molecule
    kubeconfig: "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/cluster/admin.kubeconfig"
