---
- name: Apply a template
  k8s:
    template: settings.yml.j2
  vars:
    map_name: from-template

- name: Apply a file of the role
  k8s:
    src: settings.yml

- name: Apply the template where the task must be a module
  k8s:
    template: settings.yml.j2
  environment:
    PYTHONHASHSEED: "1"
  vars:
    map_name: as-a-module
    ansible_python_interpreter: "{{ ansible_playbook_python }}"

- name: Read
  k8s_info:
    kind: ConfigMap
    namespace: "{{ shop_namespace }}"
    name: from-template
  register: shop_now
  failed_when: shop_now.resources | length != 1

- name: Read by the retired name
  k8s_facts:
    kind: ConfigMap
    namespace: "{{ shop_namespace }}"
    name: from-template
  register: shop_then
  failed_when: shop_then.resources != shop_now.resources
