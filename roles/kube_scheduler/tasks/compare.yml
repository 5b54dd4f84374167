---
- name: Compare the live config with the wanted one
  ansible.builtin.assert:
    that: _kube_scheduler_after.drift == []
    fail_msg: >-
      The scheduler runs with other settings:
      {% for one in _kube_scheduler_after.drift %}{{ one.path }} is {{ one.live | to_json }}, not {{ one.wanted | to_json }}; {% endfor %}
      see that its --config flag names the role's file, and that no other flag overrides these.
    quiet: true
