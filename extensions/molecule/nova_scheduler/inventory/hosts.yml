---
all:
  hosts:
    localhost:
      ansible_connection: local
      ansible_python_interpreter: "{{ ansible_playbook_python }}"
      ansible_pipelining: true
  vars:
    checkout: "{{ playbook_dir }}/../../.."
    unit: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/nova"
    with_stand_in:
      PATH: "{{ unit }}/bin:{{ lookup('ansible.builtin.env', 'PATH') }}"
      STAND_IN_UNIT: "{{ unit }}"
    nova_scheduler_release: 34
    nova_scheduler_path: "{{ unit }}/nova.conf.d/90-scheduler.conf"
    nova_scheduler_service: nova-scheduler
    nova_scheduler_settle: 0.5
