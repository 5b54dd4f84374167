---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: ConfigMap
    metadata:
      name: settings
      namespace: shop
    data:
      colour: green
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: shop
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: subscriptions.messaging.knative.dev
    spec:
      group: messaging.knative.dev
      scope: Namespaced
      names: {kind: Subscription, plural: subscriptions, shortNames: [sub]}
      versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema: {type: object}
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: subscriptions.operators.coreos.com
    spec:
      group: operators.coreos.com
      scope: Namespaced
      names: {kind: Subscription, plural: subscriptions, shortNames: [sub]}
      versions:
        - name: v1alpha1
          served: true
          storage: true
          schema:
            openAPIV3Schema: {type: object}
