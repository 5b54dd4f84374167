---
- name: Route kubernetes.core and community.okd to kindred.cluster
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Check that a folder is named
      ansible.builtin.assert:
        that: redirect_dest is defined and redirect_dest is string
        fail_msg: "Name the folder to write: ansible-playbook kindred.cluster.redirect -e redirect_dest=DIR"
        quiet: true

    - name: Write the redirect
      kindred.cluster.redirect:
        dest: "{{ redirect_dest }}"
      register: redirect_written

    - name: Say how to use it
      ansible.builtin.debug:
        msg:
          turn it on with: export ANSIBLE_COLLECTIONS_PATH={{ redirect_written.collections_path | quote }}
          what kindred.cluster does not offer comes from: "{{ redirect_written.originals }}"
