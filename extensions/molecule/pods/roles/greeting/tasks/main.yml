---
- name: Write the greeting
  ansible.builtin.copy:
    content: "Welcome to {{ ansible_facts.hostname }}\n"
    dest: /etc/motd
    mode: "0644"
