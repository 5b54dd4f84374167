---
galaxy_info:
  author: The kindred.cluster maintainers
  description: Check and deploy the settings of Nova's scheduler as a drop-in file.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
  galaxy_tags: [openstack, nova]
dependencies: []
