list.yaml:
  - Database new is InProgress
  - Database broken is Failed
  - Database online is Current
  - Database short-of-replicas is InProgress
  - Database behind is InProgress
  - Cache spread is Current
  - Cache in-one-zone is InProgress
  - Cache in-an-accented-zone is InProgress
  - Cache nowhere is Failed
  - Cache unreadable is Unknown
list-bom-crlf.yaml:
  - Database new is InProgress
  - Database broken is Failed
  - Database online is Current
  - Database short-of-replicas is InProgress
  - Database behind is InProgress
  - Cache spread is Current
  - Cache in-one-zone is InProgress
  - Cache in-an-accented-zone is InProgress
  - Cache nowhere is Failed
  - Cache unreadable is Unknown
list-bom-utf16.yaml:
  - Database new is InProgress
  - Database broken is Failed
  - Database online is Current
  - Database short-of-replicas is InProgress
  - Database behind is InProgress
  - Cache spread is Current
  - Cache in-one-zone is InProgress
  - Cache in-an-accented-zone is InProgress
  - Cache nowhere is Failed
  - Cache unreadable is Unknown
list.json:
  - Database new is InProgress
  - Database broken is InProgress
  - Database online is InProgress
  - Database short-of-replicas is InProgress
  - Database behind is InProgress
kustomization.yaml:
  - Database new is Unknown
  - Database broken is Failed
  - Database online is Current
  - Database short-of-replicas is Current
  - Database behind is InProgress
kustomization-bom-crlf.yaml:
  - Database new is Unknown
  - Database broken is Failed
  - Database online is Current
  - Database short-of-replicas is Current
  - Database behind is InProgress
none.yaml: []
