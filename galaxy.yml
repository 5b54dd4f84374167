---
namespace: kindred
name: cluster
version: 0.2.0
readme: README.md
authors:
  - The kindred.cluster maintainers
description: Kubernetes and OpenShift modules that reach the resource you meant, and roles for scheduler and Heat config.
license:
  - GPL-3.0-or-later
tags:
  - cloud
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
