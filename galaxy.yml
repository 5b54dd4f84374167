---
namespace: kindred
name: cluster
version: 0.3.0
readme: README.md
authors:
  - The kindred.cluster maintainers
description: A faster, stricter replacement for kubernetes.core, with bundles, upgrade checks, and roles for nodes and schedulers.
license:
  - GPL-3.0-or-later
tags:
  - cloud
  - helm
  - kubernetes
  - openshift
  - openstack
dependencies: {}
repository: ""
build_ignore:
  - .*
  - "*.tar.gz"
  - Makefile
  - extensions/molecule
  - pyproject.toml
  - tests
