---
galaxy_info:
  author: kindred.cluster maintainers
  description: Put Heat's software-config data on the paths where its agents expect it.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
  platforms:
    - name: GenericLinux
      versions: [all]
  galaxy_tags: [openstack, heat]
dependencies: []
