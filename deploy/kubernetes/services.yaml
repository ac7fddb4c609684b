apiVersion: v1
kind: Service
metadata:
  name: identity
spec:
  selector: {app.kubernetes.io/name: identity}
  ports:
    - {name: api, port: 80, targetPort: api}
---
# For the admin system and the gateways. Give it no ingress.
apiVersion: v1
kind: Service
metadata:
  name: identity-admin
spec:
  selector: {app.kubernetes.io/name: identity}
  ports:
    - {name: admin, port: 80, targetPort: admin}
