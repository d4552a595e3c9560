# promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a failure alerts once for both replicas, through a change from Blocked to Failed, and ends with recovery
    interval: 1m
    input_series:
      - series: stabilizer_sync_reason{pod="a",sync_kind="RepoSync",sync_namespace="shop",sync_name="web",reason="Blocked"}
        values: 1x2 stale
      - series: stabilizer_sync_reason{pod="a",sync_kind="RepoSync",sync_namespace="shop",sync_name="web",reason="Failed"}
        values: _x3 1x5 stale
      - series: stabilizer_sync_reason{pod="b",sync_kind="RepoSync",sync_namespace="shop",sync_name="web",reason="Failed"}
        values: _x3 1x5 stale
      - series: stabilizer_sync_reason{pod="a",sync_kind="RepoSync",sync_namespace="shop",sync_name="web",reason="Succeeded"}
        values: _x9 1x20
    alert_rule_test:
      - { eval_time: 4m, alertname: StabilizerSyncFailed }
      - eval_time: 6m
        alertname: StabilizerSyncFailed
        exp_alerts:
          - exp_labels: { severity: critical, sync_kind: RepoSync, sync_namespace: shop, sync_name: web }
            exp_annotations: { summary: RepoSync shop/web is Failed or Blocked. }
      - { eval_time: 20m, alertname: StabilizerSyncFailed }

  - name: an object that stays broken through a stream of commits alerts, and one fresh chance does not
    interval: 1m
    input_series:
      - series: stabilizer_sync_reason{sync_kind="RepoSync",sync_namespace="shop",sync_name="web",reason="Failed"}
        values: 1 stale _ 1 stale _ 1 stale
      - series: stabilizer_sync_inherited_failures{sync_kind="RepoSync",sync_namespace="shop",sync_name="web"}
        values: 0 1 1 0 1 1 0 1 0x10
      - series: stabilizer_sync_inherited_failures{sync_kind="RepoSync",sync_namespace="bank",sync_name="web"}
        values: 0 1 1 0x15
    alert_rule_test:
      - eval_time: 7m
        alertname: StabilizerSyncFailed
        exp_alerts:
          - exp_labels: { severity: critical, sync_kind: RepoSync, sync_namespace: shop, sync_name: web }
            exp_annotations: { summary: RepoSync shop/web is Failed or Blocked. }
      - { eval_time: 9m, alertname: StabilizerSyncFailed }

  - name: a rollout alerts only once it has timed out
    interval: 1m
    input_series:
      - series: stabilizer_sync_reason{sync_kind="RepoSync",sync_namespace="shop",sync_name="web",reason="InProgress"}
        values: 1x29 stale
      - series: stabilizer_sync_reason{sync_kind="RepoSync",sync_namespace="shop",sync_name="web",reason="TimedOut"}
        values: _x30 1x10
    alert_rule_test:
      - { eval_time: 33m, alertname: StabilizerSyncStuck }
      - eval_time: 36m
        alertname: StabilizerSyncStuck
        exp_alerts:
          - exp_labels: { severity: warning, sync_kind: RepoSync, sync_namespace: shop, sync_name: web }
            exp_annotations: { summary: RepoSync shop/web is past its deadline. }

  - name: blindness alerts once for a kind, and a watch that is only broken does not
    interval: 1m
    input_series:
      - series: stabilizer_watches{job="all",watch="Secret",watch_namespace="shop",state="blind"}
        values: 1x15
      - series: stabilizer_watches{job="all",watch="Secret",watch_namespace="bank",state="blind"}
        values: 1x15
      - series: stabilizer_watches{job="all",watch="Job.batch",watch_namespace="shop",state="broken"}
        values: 1x15
      - series: stabilizer_sync_reason{sync_kind="RepoSync",sync_namespace="shop",sync_name="web",reason="Unobservable"}
        values: 1x15
    alert_rule_test:
      - { eval_time: 4m, alertname: StabilizerWatchBlind }
      - eval_time: 6m
        alertname: StabilizerWatchBlind
        exp_alerts:
          - exp_labels: { severity: warning, job: all, watch: Secret }
            exp_annotations: { summary: all cannot watch Secret. }
      - { eval_time: 9m, alertname: StabilizerSyncUnobservable }
      - eval_time: 11m
        alertname: StabilizerSyncUnobservable
        exp_alerts:
          - exp_labels: { severity: warning, sync_kind: RepoSync, sync_namespace: shop, sync_name: web }
            exp_annotations: { summary: RepoSync shop/web cannot be judged. }

  - name: writes that keep failing alert, but one failure and any number of conflicts do not
    interval: 1m
    input_series:
      - series: stabilizer_writes_total{job="all",kind="RootSync",outcome="failed"}
        values: 0+6x20
      - series: stabilizer_writes_total{job="all",kind="RepoSync",outcome="failed"}
        values: 0 1x20
      - series: stabilizer_writes_total{job="all",kind="ResourceGroup",outcome="conflicted"}
        values: 0+6x20
    alert_rule_test:
      - eval_time: 12m
        alertname: StabilizerWritesFailing
        exp_alerts:
          - exp_labels: { severity: warning, job: all, kind: RootSync }
            exp_annotations: { summary: all cannot write the status of a RootSync. }

  - name: a handover is quiet, and a standby that never takes over is not
    interval: 1m
    input_series:
      - series: stabilizer_leader{job="all",pod="a"}
        values: 1x4 stale
      - series: stabilizer_leader{job="all",pod="b"}
        values: 0x5 1x9 0x20
    alert_rule_test:
      - { eval_time: 12m, alertname: StabilizerDown }
      - eval_time: 22m
        alertname: StabilizerDown
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "No replica is writing, so Stabilizing conditions may be stale." }
      - { eval_time: 22m, alertname: StabilizerShardDown }

  - name: a shard that vanishes alerts, although another is well
    interval: 1m
    input_series:
      - series: stabilizer_leader{job="east"}
        values: 1x4 stale
      - series: stabilizer_leader{job="west"}
        values: 1x20
    alert_rule_test:
      - { eval_time: 8m, alertname: StabilizerShardDown }
      - { eval_time: 12m, alertname: StabilizerDown }
      - eval_time: 12m
        alertname: StabilizerShardDown
        exp_alerts:
          - exp_labels: { severity: critical, job: east }
            exp_annotations: { summary: "No replica of east is writing, so its Stabilizing conditions may be stale." }

  - name: a destination that is behind alerts, and a short outage does not
    interval: 1m
    input_series:
      - series: stabilizer_notification_oldest_waiting_seconds{job="all",destination="marks"}
        values: 0+60x20
      - series: stabilizer_notification_oldest_waiting_seconds{job="all",destination="audit"}
        values: 0+60x12 0x8
    alert_rule_test:
      - { eval_time: 12m, alertname: StabilizerNotificationsDelayed }
      - eval_time: 18m
        alertname: StabilizerNotificationsDelayed
        exp_alerts:
          - exp_labels: { severity: warning, job: all, destination: marks }
            exp_annotations: { summary: all cannot deliver to marks. }

  - name: one refusal or drop alerts for half an hour, and coalescing does not
    interval: 1m
    input_series:
      - series: stabilizer_notifications_total{job="all",destination="marks",outcome="refused"}
        values: 0x4 1x40
      - series: stabilizer_notifications_total{job="all",outcome="dropped"}
        values: 0x4 1x40
      - series: stabilizer_notifications_total{job="all",destination="marks",outcome="coalesced"}
        values: 0+1x44
    alert_rule_test:
      - eval_time: 6m
        alertname: StabilizerNotificationsLost
        exp_alerts:
          - exp_labels: { severity: warning, job: all, destination: marks, outcome: refused }
            exp_annotations: { summary: Notifications to marks were refused. }
          - exp_labels: { severity: warning, job: all, outcome: dropped }
            exp_annotations: { summary: Notifications to a removed destination were dropped. }
      - { eval_time: 40m, alertname: StabilizerNotificationsLost }

  - name: a record that stays unwritable alerts
    interval: 1m
    input_series:
      - series: stabilizer_notification_unwritable_records{job="all"}
        values: 0 1x20
    alert_rule_test:
      - { eval_time: 8m, alertname: StabilizerNotificationsUnrecorded }
      - eval_time: 12m
        alertname: StabilizerNotificationsUnrecorded
        exp_alerts:
          - exp_labels: { severity: warning, job: all }
            exp_annotations: { summary: "all cannot write a RolloutHistory, and so sends nothing about its sync." }
