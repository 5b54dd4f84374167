---
argument_specs:
  main:
    short_description: Claim and drain a node, run your tasks, and put it back into service
    version_added: 0.1.0
    author: kindred.cluster maintainers (!UNKNOWN)
    description:
      - Claims the node within a budget that all runs share, cordons and drains it, runs your task file, waits until the
        node is ready, uncordons it if this run cordoned it, and releases the claim.
      - After a failure the node stays cordoned, and the message says what to do.
    options:
      node_maintenance_tasks:
        description: The task file to run while the node is drained. A relative path starts at the playbook's folder.
        type: str
        required: true
      node_maintenance_node:
        description: The name of the Node. By default it is the host's name in the inventory.
        type: str
      node_maintenance_holder:
        description: The name under which the node is claimed. If empty, a name is made up that no other run has.
        type: str
        default: ""
      node_maintenance_namespace:
        description: The namespace of the locks and claims.
        type: str
        default: kube-system
      node_maintenance_max_unavailable:
        description: The most nodes that may be claimed, cordoned or not ready, as a number or a percentage.
        type: raw
        default: 1
      node_maintenance_label_selectors:
        description: The nodes that the budget is about. None means all nodes.
        type: list
        elements: str
        default: []
      node_maintenance_per_zone:
        description: Whether the budget holds for each zone by itself.
        type: bool
        default: false
      node_maintenance_zone_label:
        description: The label that gives a node's zone.
        type: str
        default: topology.kubernetes.io/zone
      node_maintenance_ttl:
        description: The seconds that the claim lasts. It is renewed before your tasks and before the uncordon.
        type: int
        default: 3600
      node_maintenance_claim_timeout:
        description: The seconds to wait for a claim while this run has none.
        type: int
        default: 3600
      node_maintenance_ready_timeout:
        description: The seconds to wait for the node to be ready after your tasks.
        type: int
        default: 600
      node_maintenance_delete_options:
        description: The C(delete_options) of M(kindred.cluster.k8s_drain). Here C(ignore_daemonsets) is true unless you set it.
        type: dict
        default: {}
      node_maintenance_pod_selectors:
        description: Label selectors that a Pod must match to be drained.
        type: list
        elements: str
        default: []
      node_maintenance_connection:
        description: Connection options for the cluster modules, such as C(kubeconfig) and C(context).
        type: dict
        default: {}
      node_maintenance_delegate:
        description: The host on which the cluster modules run.
        type: str
        default: localhost
