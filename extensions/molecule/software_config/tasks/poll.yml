---
- name: Run the real agents on each root
  ansible.builtin.command:
    argv: ["{{ ansible_playbook_python }}", -m, tests.support.judges.heat_agents, poll, "{{ folder }}/{{ item }}"]
    chdir: "{{ checkout }}"
  loop: "{{ faults }}"
  changed_when: true
  register: polls

- name: Ask for an explanation
  kindred.cluster.software_config_info:
    root: "{{ folder }}/{{ item }}"
  loop: "{{ faults }}"
  register: reports

- name: Name the outcomes
  ansible.builtin.set_fact:
    agents: "{{ dict(faults | zip(polls.results | map(attribute='stdout') | map('from_json'))) }}"
    report: "{{ dict(faults | zip(reports.results)) }}"
