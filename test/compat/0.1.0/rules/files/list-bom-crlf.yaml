# Each key, a rule for a whole group, and the extensions of CEL.
- apiVersion: example.com/v1beta1
  kind: Database
  inProgress: "!has(status.phase)"
  failed: status.phase.lowerAscii() == 'broken'
  current: >-
    status.phase.matches('^On(line)?$') &&
    status.?readyReplicas.orValue(0) >= spec.replicas
- apiVersion: example.com/v1
  failed: base64.encode(bytes(status.zones[0])) == 'bm9uZQ=='
  current: sets.contains(status.zones, ['a', 'b']) && status.zones.all(zone, zone != 'é')
