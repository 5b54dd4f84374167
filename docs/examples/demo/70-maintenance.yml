---
- name: Share a budget of one node between two teams
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Claim a node for the kernel team
      kindred.cluster.k8s_node_claim: {holder: kernel-team, count: 1}
      register: first

    - name: Drain it
      kindred.cluster.k8s_drain:
        name: "{{ first.nodes[0] }}"
        delete_options: {ignore_daemonsets: true, force: true, delete_emptydir_data: true, wait_timeout: 60}
      register: drained

    - name: Ask for another node for the firmware team
      kindred.cluster.k8s_node_claim: {holder: firmware-team, nodes: [node-2]}
      register: refused

    - name: Put the first node back
      kindred.cluster.k8s_drain: {name: "{{ first.nodes[0] }}", state: uncordon}

    - name: Release it
      kindred.cluster.k8s_node_claim: {holder: kernel-team, state: released}

    - name: Ask again
      kindred.cluster.k8s_node_claim: {holder: firmware-team, nodes: [node-2]}
      register: second

    - name: Release that one too
      kindred.cluster.k8s_node_claim: {holder: firmware-team, state: released}

    - name: Show what each team was told
      ansible.builtin.debug:
        msg:
          - "kernel-team: {{ first.msg }} Then: {{ drained.result }}"
          - "firmware-team: {{ refused.msg }}"
          - "firmware-team, after the release: {{ second.msg }}"
