# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - series: 'baton_election_masterless_seconds{application="shop",instance="a",path="/p"}'
        values: '0x2 30+60x30'
      - series: 'baton_election_masterless_seconds{application="shop",instance="b",path="/p"}'
        values: '0+60x33'
      # A standby whose master is in another application.
      - series: 'baton_election_master{application="reports",instance="c",path="/q"}'
        values: '0x33'
      - series: 'baton_election_masterless_seconds{application="reports",instance="c",path="/q"}'
        values: '0x33'
    alert_rule_test:
      - {alertname: BatonNoMaster, eval_time: 2m, exp_alerts: []}
      - alertname: BatonNoMaster
        eval_time: 5m
        exp_alerts:
          - exp_labels: {application: shop, path: /p, severity: critical}
            exp_annotations:
              summary: "The election /p has had no master for a minute."
  - interval: 1m
    input_series:
      - series: 'baton_election_terms_won_total{application="shop",instance="a",path="/p"}'
        values: '0+1x30'
    alert_rule_test:
      - {alertname: BatonElectionFlapping, eval_time: 2m, exp_alerts: []}
      - alertname: BatonElectionFlapping
        eval_time: 10m
        exp_alerts:
          - exp_labels: {application: shop, path: /p, severity: warning}
            exp_annotations:
              summary: "The master of /p has changed more than 5 times in 10 minutes."
  - interval: 1m
    input_series:
      - series: 'baton_shards_unowned{application="shop",path="/p"}'
        values: '0x3 20x30'
    alert_rule_test:
      - {alertname: BatonShardsUnowned, eval_time: 2m, exp_alerts: []}
      - alertname: BatonShardsUnowned
        eval_time: 7m
        exp_alerts:
          - exp_labels: {application: shop, path: /p, severity: critical}
            exp_annotations:
              summary: "Shards of /p have had no owner for 2 minutes."
  - interval: 1m
    input_series:
      - series: 'baton_shards_declined_by_all{application="shop",path="/p"}'
        values: '0x3 20x30'
    alert_rule_test:
      - {alertname: BatonShardDeclinedByAll, eval_time: 2m, exp_alerts: []}
      - alertname: BatonShardDeclinedByAll
        eval_time: 7m
        exp_alerts:
          - exp_labels: {application: shop, path: /p, severity: critical}
            exp_annotations:
              summary: "A shard of /p keeps failing on every member."
  - interval: 1m
    input_series:
      - series: 'baton_shards_task_failures_total{application="shop",path="/p"}'
        values: '0x3 20x30'
    alert_rule_test:
      - {alertname: BatonShardFailing, eval_time: 2m, exp_alerts: []}
      - alertname: BatonShardFailing
        eval_time: 7m
        exp_alerts:
          - exp_labels: {application: shop, path: /p, severity: warning}
            exp_annotations:
              summary: "Tasks of /p have failed more than 10 times in 10 minutes."
  - interval: 1m
    input_series:
      - series: 'baton_shards_grants_ended_total{application="shop",path="/p",reason="lease_lapsed"}'
        values: '0x3 20x30'
    alert_rule_test:
      - {alertname: BatonShardLost, eval_time: 2m, exp_alerts: []}
      - alertname: BatonShardLost
        eval_time: 7m
        exp_alerts:
          - exp_labels: {application: shop, path: /p, severity: warning}
            exp_annotations:
              summary: "A member of /p lost shards."
  - interval: 1m
    input_series:
      - series: 'baton_shards_failed{application="shop",path="/p"}'
        values: '0x3 20x30'
    alert_rule_test:
      - {alertname: BatonShardMemberFailed, eval_time: 2m, exp_alerts: []}
      - alertname: BatonShardMemberFailed
        eval_time: 7m
        exp_alerts:
          - exp_labels: {application: shop, path: /p, severity: warning}
            exp_annotations:
              summary: "A member of /p cannot join or take a shard."
  - interval: 1m
    input_series:
      - series: 'baton_lock_losses_total{application="shop",path="/p",reason="lease_lapsed"}'
        values: '0x3 1x30'
    alert_rule_test:
      - {alertname: BatonLockLost, eval_time: 2m, exp_alerts: []}
      - alertname: BatonLockLost
        eval_time: 5m
        exp_alerts:
          - exp_labels: {application: shop, path: /p, severity: warning}
            exp_annotations:
              summary: "A hold on /p ended without a release."
  - interval: 1m
    input_series:
      - series: 'baton_turn_losses_total{application="shop",path="/p",reason="session_ended"}'
        values: '0x3 1x30'
    alert_rule_test:
      - {alertname: BatonTurnLost, eval_time: 2m, exp_alerts: []}
      - alertname: BatonTurnLost
        eval_time: 5m
        exp_alerts:
          - exp_labels: {application: shop, path: /p, severity: warning}
            exp_annotations:
              summary: "A turn at /p ended without a release."
  - interval: 1m
    input_series:
      - series: 'baton_election_terms_ended_total{application="shop",path="/p",reason="released"}'
        values: '0+1x30'
      - series: 'baton_election_terms_ended_total{application="shop",path="/p",reason="node_deleted"}'
        values: '0x3 1x30'
    alert_rule_test:
      - {alertname: BatonTermLost, eval_time: 2m, exp_alerts: []}
      - alertname: BatonTermLost
        eval_time: 5m
        exp_alerts:
          - exp_labels: {application: shop, path: /p, severity: warning}
            exp_annotations:
              summary: "The master of /p lost its term."
  - interval: 1m
    input_series:
      - series: 'baton_schedule_overdue_seconds{application="shop",instance="a",path="/p"}'
        values: '0x10 60+60x90'
      - series: 'baton_schedule_overdue_seconds{application="shop",instance="cut-off",path="/p"}'
        values: '7200+60x101'
    alert_rule_test:
      - {alertname: BatonScheduleQuiet, eval_time: 60m, exp_alerts: []}
      - alertname: BatonScheduleQuiet
        eval_time: 75m
        exp_alerts:
          - exp_labels: {application: shop, path: /p, severity: critical}
            exp_annotations:
              summary: "The schedule /p has had no success since a slot that was due over an hour ago."
  - interval: 1m
    input_series:
      - series: 'baton_schedule_overdue_seconds{application="shop",instance="a",path="/p"}'
        values: '0x2 stale'
      - series: 'baton_schedule_overdue_seconds{application="shop",instance="b",path="/p"}'
        values: '0x20 stale'
    alert_rule_test:
      - {alertname: BatonScheduleGone, eval_time: 25m, exp_alerts: []}
      - alertname: BatonScheduleGone
        eval_time: 35m
        exp_alerts:
          - exp_labels: {application: shop, path: /p, severity: warning}
            exp_annotations:
              summary: "No process reports on the schedule /p any more."
  - interval: 1m
    input_series:
      - series: 'baton_schedule_slots_failed_total{application="shop",instance="a",path="/p"}'
        values: '0x10 1x20'
    alert_rule_test:
      - {alertname: BatonSlotFailed, eval_time: 9m, exp_alerts: []}
      - alertname: BatonSlotFailed
        eval_time: 13m
        exp_alerts:
          - exp_labels: {application: shop, path: /p, severity: warning}
            exp_annotations:
              summary: "A slot of /p has used up its attempts."
  - interval: 1m
    input_series:
      - series: 'baton_queue_oldest_age_seconds{application="shop",path="/p"}'
        values: '0+60x30'
    alert_rule_test:
      - {alertname: BatonQueueAgeing, eval_time: 8m, exp_alerts: []}
      - alertname: BatonQueueAgeing
        eval_time: 12m
        exp_alerts:
          - exp_labels: {application: shop, path: /p, severity: warning}
            exp_annotations:
              summary: "Items have been waiting in /p for over 5 minutes."
  - interval: 1m
    input_series:
      - series: 'baton_lock_timeouts_total{application="shop",path="/keys"}'
        values: '0+1x30'
      - series: 'baton_lock_key_fallbacks_total{application="shop",path="/keys"}'
        values: '0+1x30'
      - series: 'baton_lock_timeouts_total{application="shop",path="/plain"}'
        values: '0+1x30'
    alert_rule_test:
      - {alertname: BatonKeyWaitsTimingOut, eval_time: 8m, exp_alerts: []}
      - alertname: BatonKeyWaitsTimingOut
        eval_time: 15m
        exp_alerts:
          - exp_labels: {application: shop, path: /keys, severity: warning}
            exp_annotations:
              summary: "Waits for keys under /keys keep timing out. 'baton keys' lists those in use."
  - interval: 1m
    input_series:
      - series: 'baton_queue_items{application="shop",path="/p",state="ready"}'
        values: '9x30'
      - series: 'baton_queue_items{application="shop",path="/p",state="dead"}'
        values: '0x3 2x30'
    alert_rule_test:
      - {alertname: BatonDeadLetters, eval_time: 3m, exp_alerts: []}
      - alertname: BatonDeadLetters
        eval_time: 6m
        exp_alerts:
          - exp_labels: {application: shop, path: /p, severity: warning}
            exp_annotations:
              summary: "The queue /p has dead letters."
  - interval: 1m
    input_series:
      - series: 'baton_queue_paused{application="shop",path="/p"}'
        values: '1x10 0x5 1x40'
    alert_rule_test:
      - {alertname: BatonQueuePaused, eval_time: 40m, exp_alerts: []}
      - alertname: BatonQueuePaused
        eval_time: 50m
        exp_alerts:
          - exp_labels: {application: shop, path: /p, severity: warning}
            exp_annotations:
              summary: "The queue /p has been paused for 30 minutes."
  - interval: 1m
    input_series:
      - series: 'baton_registry_staleness_seconds{application="shop",path="/p"}'
        values: '0 0 60+60x30'
    alert_rule_test:
      - {alertname: BatonRoutesStale, eval_time: 2m, exp_alerts: []}
      - alertname: BatonRoutesStale
        eval_time: 5m
        exp_alerts:
          - exp_labels: {application: shop, path: /p, severity: warning}
            exp_annotations:
              summary: "A table of /p has not been current for over a minute."
