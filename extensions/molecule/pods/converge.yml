---
- name: Converge
  hosts: instances
  gather_subset: [min]
  roles:
    - greeting
