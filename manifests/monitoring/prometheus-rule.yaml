# alerts.yaml, as the Prometheus Operator takes it. A test keeps the two the same.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: config-sync-stabilizer
spec:
  groups:
    - name: config-sync-stabilizer
      rules:
        - alert: StabilizerSyncFailed
          expr: >-
            max by (sync_kind, sync_namespace, sync_name)
            (stabilizer_sync_reason{reason=~"Failed|Blocked"} or stabilizer_sync_inherited_failures > 0)
          for: 5m
          labels: { severity: critical }
          annotations:
            summary: "{{ $labels.sync_kind }} {{ $labels.sync_namespace }}/{{ $labels.sync_name }} is Failed or Blocked."
        - alert: StabilizerSyncStuck
          expr: max by (sync_kind, sync_namespace, sync_name) (stabilizer_sync_reason{reason="TimedOut"})
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: "{{ $labels.sync_kind }} {{ $labels.sync_namespace }}/{{ $labels.sync_name }} is past its deadline."
        - alert: StabilizerSyncUnobservable
          expr: max by (sync_kind, sync_namespace, sync_name) (stabilizer_sync_reason{reason="Unobservable"})
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: "{{ $labels.sync_kind }} {{ $labels.sync_namespace }}/{{ $labels.sync_name }} cannot be judged."
        - alert: StabilizerWatchBlind
          expr: count by (job, watch) (stabilizer_watches{state="blind"})
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: "{{ $labels.job }} cannot watch {{ $labels.watch }}."
        - alert: StabilizerWritesFailing
          expr: sum by (job, kind) (rate(stabilizer_writes_total{outcome="failed"}[5m])) > 0
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: "{{ $labels.job }} cannot write the status of a {{ $labels.kind }}."
        - alert: StabilizerDown
          expr: absent(stabilizer_leader == 1)
          for: 5m
          labels: { severity: critical }
          annotations:
            summary: No replica is writing, so Stabilizing conditions may be stale.
        - alert: StabilizerShardDown
          expr: >-
            (count by (job) (last_over_time(stabilizer_leader[6h])) unless on (job) stabilizer_leader == 1)
            and on () stabilizer_leader == 1
          for: 5m
          labels: { severity: critical }
          annotations:
            summary: "No replica of {{ $labels.job }} is writing, so its Stabilizing conditions may be stale."
        - alert: StabilizerNotificationsDelayed
          expr: max by (job, destination) (stabilizer_notification_oldest_waiting_seconds) > 600
          for: 5m
          labels: { severity: warning }
          annotations:
            summary: "{{ $labels.job }} cannot deliver to {{ $labels.destination }}."
        - alert: StabilizerNotificationsLost
          expr: >-
            sum by (job, destination, outcome)
            (increase(stabilizer_notifications_total{outcome=~"refused|dropped"}[30m])) > 0
          labels: { severity: warning }
          annotations:
            summary: 'Notifications to {{ or $labels.destination "a removed destination" }} were {{ $labels.outcome }}.'
        - alert: StabilizerNotificationsUnrecorded
          expr: max by (job) (stabilizer_notification_unwritable_records) > 0
          for: 10m
          labels: { severity: warning }
          annotations:
            summary: "{{ $labels.job }} cannot write a RolloutHistory, and so sends nothing about its sync."
