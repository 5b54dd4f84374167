---
prerun: false
ansible:
  executor:
    backend: ansible-playbook
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory
  playbooks:
    prepare: faults.yml
    side_effect: faults.yml
scenario:
  # The faults are shown before check mode and again after it.
  test_sequence: [destroy, create, prepare, check, side_effect, converge, idempotence, verify, destroy]
