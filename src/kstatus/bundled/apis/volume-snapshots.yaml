# CSI volume snapshots.
rules:
  - groups: [snapshot.storage.k8s.io, groupsnapshot.storage.k8s.io]
    kinds: [VolumeSnapshot, VolumeSnapshotContent, VolumeGroupSnapshot, VolumeGroupSnapshotContent]
    checks:
      - { when: status.readyToUse == true, then: Current }
      - { when: status.error, then: Failed, message: "snapshot error: {status.error.message}" }
      - { when: status.readyToUse != true, then: InProgress }
    examples:
      - { is: Current, status: { readyToUse: true } }
      - { is: Failed, status: { readyToUse: false, error: { message: no such class } } }
      - { is: InProgress, status: { readyToUse: false } }
